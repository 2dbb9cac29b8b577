#include "paimon/life/tags.h"

#include "base/try.h"
#include "io/files.h"
#include "paimon/life/sweep.h"
#include "paimon/life/time_pattern.h"
#include "paimon/metadata/holds.h"

namespace limno::paimon {
namespace {

Status CheckNoCallbacks(const TableSchema& schema) {
  for (const char* key : {"tag.callbacks", "metastore.tag-to-partition"}) {
    if (schema.raw_options.contains(key) && !Trim(schema.raw_options.at(key)).empty()) {
      return Unsupported("Limno cannot change the tags of a table with the option {}", key);
    }
  }
  return {};
}

std::string SuccessPath(const Store& store, const std::string& name) {
  return std::format("{}/tag/tag-success-file/{}_SUCCESS", store.branch_root(), name);
}

}  // namespace

Result<Holder> FindSnapshot(const Store& store, int64_t id) {
  Result<Holder> snapshot = ReadHolder(store, "snapshot", id);
  if (!IsNotFound(snapshot)) return snapshot;
  for (const Tag& tag : LIMNO_TRY(ListTags(store.address()))) {
    if (tag.snapshot.id == id) return Holder{NamedPath(store.address(), "tag", tag.name), store.At(tag.snapshot)};
  }
  return Fail(ErrorKind::kNotFound, "there is no snapshot {}", id);
}

Result<std::string> SnapshotFileOf(const Holder& holder) {
  const Result<std::string> json = ReadFile(holder.store.context().file_system(), holder.path);
  if (IsNotFound(json) || LIMNO_TRY(ParseSnapshotFile(LIMNO_TRY(json))).delta_list != holder.snapshot().delta_list) {
    return Fail(ErrorKind::kConflict, "snapshot {} was expired or rolled back meanwhile", holder.snapshot().id);
  }
  return WithTagTimes(*json, 0, std::nullopt);
}

Result<bool> PutTag(const Store& store, const std::string& name, const Holder& source,
                    std::optional<int64_t> retained_millis) {
  LIMNO_TRY(CheckNoCallbacks(store.schema()));
  const LifeOptions options = LIMNO_TRY(LifeOptionsOf(store.schema()));
  FileSystem& file_system = store.context().file_system();
  const int64_t now = store.context().clock().NowMillis();
  const std::string path = NamedPath(store.address(), "tag", name);
  const int64_t created = retained_millis ? LIMNO_TRY(WallClock(now)) : 0;
  const std::string json = LIMNO_TRY(WithTagTimes(LIMNO_TRY(SnapshotFileOf(source)), created, retained_millis));
  if (!LIMNO_TRY(file_system.CreateIfAbsent(path, json))) return false;
  // An expiry that has removed the source may not have seen the tag.
  if (const Result<std::string> still = SnapshotFileOf(source); !still.ok()) {
    LIMNO_TRY(file_system.Remove(path));
    return still.error();
  }
  if (options.tag_success_files) {
    LIMNO_TRY(file_system.Replace(SuccessPath(store, name),
                                  std::format(R"({{"creationTime": {0}, "modificationTime": {0}}})", now)));
  }
  return true;
}

Status RemoveTag(const Store& store, const std::string& name) {
  LIMNO_TRY(CheckNoCallbacks(store.schema()));
  LIMNO_TRY(RemoveWithChecksum(SuccessPath(store, name), store.context()));
  return RemoveWithChecksum(NamedPath(store.address(), "tag", name), store.context());
}

Status DropTag(const Store& store, const std::string& name) {
  const Result<Tag> tag = ReadTag(store.address(), name);
  const auto going = [&]() -> Result<std::vector<Holder>> {
    return std::vector<Holder>{{NamedPath(store.address(), "tag", name), store.At(LIMNO_TRY(tag).snapshot)}};
  };
  return DropHolders(store, going(), [&] { return RemoveTag(store, name); });
}

}  // namespace limno::paimon
