#include "paimon/metadata/snapshot.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/try.h"

namespace limno::paimon {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 3;

void VisitMembers(auto& snapshot, auto required, auto optional) {
  required("id", snapshot.id);
  required("schemaId", snapshot.schema_id);
  required("baseManifestList", snapshot.base_list);
  optional("baseManifestListSize", snapshot.base_list_bytes);
  required("deltaManifestList", snapshot.delta_list);
  optional("deltaManifestListSize", snapshot.delta_list_bytes);
  optional("changelogManifestList", snapshot.changelog_list);
  optional("changelogManifestListSize", snapshot.changelog_list_bytes);
  optional("indexManifest", snapshot.index_manifest);
  required("commitUser", snapshot.commit_user);
  optional("writerVersion", snapshot.writer_version);
  optional("commitIdentifier", snapshot.commit_identifier);
  required("commitKind", snapshot.kind);
  required("timeMillis", snapshot.time_millis);
  optional("totalRecordCount", snapshot.total_rows);
  optional("deltaRecordCount", snapshot.delta_rows);
  optional("changelogRecordCount", snapshot.changelog_rows);
  optional("watermark", snapshot.watermark);
  optional("statistics", snapshot.statistics);
  optional("nextRowId", snapshot.next_row_id);
}

template <typename T>
void Get(const Json& json, T& out) {
  json.get_to(out);
}

template <typename T>
void Get(const Json& json, std::optional<T>& out) {
  out = json.get<T>();
}

template <typename T>
void Put(Json& json, const char* key, const T& value) {
  json[key] = value;
}

template <typename T>
void Put(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

}  // namespace

Result<Snapshot> ParseSnapshotFile(std::string_view text) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<Snapshot> {
    const Json json = Json::parse(text);
    const auto optional = [&](const char* key, auto& member) {
      if (json.contains(key) && !json[key].is_null()) Get(json[key], member);
    };
    int version = 1;
    optional("version", version);
    if (version > kVersion) return Unsupported("snapshot version {} is newer than Limno knows", version);
    Snapshot snapshot;
    VisitMembers(snapshot, [&](const char* key, auto& member) { Get(json.at(key), member); }, optional);
    return snapshot;
  });
}

std::string ToSnapshotFile(const Snapshot& snapshot) {
  Json json{{"version", kVersion}, {"uuid", NewUuid()}};
  const auto put = [&](const char* key, const auto& member) { Put(json, key, member); };
  VisitMembers(snapshot, put, put);
  return json.dump(2);
}

}  // namespace limno::paimon
