#include "support/paimon_files.h"

#include <algorithm>
#include <map>

#include <arrow/array/data.h>
#include <nlohmann/json.hpp>

#include "file/file_format.h"
#include "io/files.h"
#include "model/value.h"
#include "support/testing.h"

namespace limno {
namespace {

using Json = nlohmann::ordered_json;
using Record = std::vector<Value>;

// The named columns of an Avro file, with those of a ROW laid out flat.
std::vector<Record> ReadRecords(FileSystem& store, const std::string& path, std::string_view columns) {
  const auto reader =
      Must(OpenFileReader(FileFormat::kAvro, Must(store.Open(path)), path, {}, Context({.threads = 1})));
  std::vector<Record> records;
  for (const Batch& batch : Must(ReadAll(*reader, Must(ParseSchema(columns))))) {
    for (int64_t row = 0; row < batch.rows; ++row) {
      Record& record = records.emplace_back();
      for (const Column& column : batch.columns) {
        if (column->child_data.empty()) record.push_back(ValueAt(*column, row));
        for (const Column& child : column->child_data) record.push_back(ValueAt(*child, column->offset + row));
      }
    }
  }
  return records;
}

std::vector<std::string> ReadNames(FileSystem& store, const std::string& path,
                                   std::string_view column = "_FILE_NAME STRING") {
  std::vector<std::string> names;
  for (const Record& record : ReadRecords(store, path, column)) names.push_back(std::get<std::string>(record[0]));
  return names;
}

Json ReadJson(FileSystem& store, const std::string& path) { return Json::parse(Must(ReadFile(store, path))); }

bool IsNamedAfterFolder(const std::string& path, const std::string& folder) {
  return path.contains("/" + folder + "/" + folder + "-");
}

bool HoldsSnapshot(const std::string& path) {
  return IsNamedAfterFolder(path, "snapshot") || IsNamedAfterFolder(path, "tag") ||
         IsNamedAfterFolder(path, "changelog");
}

// The names of the files that the snapshots, tags and retained changelogs of all branches refer to.
class References {
 public:
  References(MemoryFileSystem& store, const std::string& location) : store_(store), folder_(location + "/manifest/") {
    for (const std::string& path : store.Paths()) {
      if (!path.starts_with(location + "/") || !HoldsSnapshot(path)) continue;
      const Json snapshot = ReadJson(store, path);
      const bool only_changes = IsNamedAfterFolder(path, "changelog");
      const bool streamed = only_changes || path.starts_with(location + "/snapshot/");
      AddLists(snapshot, {"changelogManifestList"}, streamed ? needed : spare);
      if (only_changes) {
        AddLists(snapshot, {"baseManifestList"}, spare);
        AddLists(snapshot, {"deltaManifestList"}, spare);
        continue;
      }
      AddLists(snapshot, {"baseManifestList", "deltaManifestList"}, needed);
      if (const auto index = Text(snapshot, "indexManifest"); index && needed.insert(*index).second && Has(*index)) {
        needed.insert_range(ReadNames(store, folder_ + *index));
      }
    }
  }

  std::set<std::string> needed;
  /// May be kept or removed.
  std::set<std::string> spare;

 private:
  static std::optional<std::string> Text(const Json& snapshot, const char* key) {
    if (!snapshot.contains(key) || !snapshot[key].is_string()) return std::nullopt;
    return snapshot[key].get<std::string>();
  }

  bool Has(const std::string& name) { return Must(store_.Exists(folder_ + name)); }

  // Adds the lists, their manifests, and the files that those add to a level without deleting them from it.
  void AddLists(const Json& snapshot, std::initializer_list<const char*> keys, std::set<std::string>& names) {
    std::map<std::pair<std::string, int64_t>, int> copies;
    for (const char* key : keys) {
      const std::optional<std::string> list = Text(snapshot, key);
      if (list) names.insert(*list);
      if (!list || !Has(*list)) continue;
      for (const std::string& manifest : ReadNames(store_, folder_ + *list)) {
        names.insert(manifest);
        const auto [known, is_new] = entries_.try_emplace(manifest);
        if (is_new && Has(manifest)) {
          known->second =
              ReadRecords(store_, folder_ + manifest, "_KIND TINYINT, _FILE ROW<_FILE_NAME STRING, _LEVEL INT>");
        }
        for (const Record& entry : known->second) {
          copies[{std::get<std::string>(entry[1]), std::get<int64_t>(entry[2])}] +=
              std::get<int64_t>(entry[0]) == 0 ? 1 : -1;
        }
      }
    }
    for (const auto& [file, count] : copies) {
      if (count > 0) names.insert(file.first);
    }
  }

  MemoryFileSystem& store_;
  std::string folder_;
  std::map<std::string, std::vector<Record>> entries_;
};

}  // namespace

std::string FileName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string PaimonFiles::SnapshotPath(int64_t id) const {
  return location_ + "/snapshot/snapshot-" + std::to_string(id);
}

std::vector<int64_t> PaimonFiles::Versions(const std::string& kind) const {
  std::vector<int64_t> ids;
  for (const DirectoryEntry& entry : Must(store_->List(location_ + "/" + kind))) {
    if (entry.name.starts_with(kind + "-")) ids.push_back(std::stoll(entry.name.substr(kind.size() + 1)));
  }
  std::ranges::sort(ids);
  return ids;
}

int64_t PaimonFiles::LatestSnapshot() const {
  const std::vector<int64_t> ids = Versions("snapshot");
  return ids.empty() ? 0 : ids.back();
}

std::string PaimonFiles::SnapshotField(int64_t id, const std::string& key) const {
  Json snapshot = ReadJson(*store_, SnapshotPath(id));
  return snapshot[key].is_string() ? snapshot[key].get<std::string>() : "";
}

std::vector<std::string> PaimonFiles::ManifestsOf(int64_t id) const {
  std::vector<std::string> manifests;
  for (const char* list : {"baseManifestList", "deltaManifestList"}) {
    manifests.append_range(ReadNames(*store_, location_ + "/manifest/" + SnapshotField(id, list)));
  }
  return manifests;
}

std::vector<std::string> PaimonFiles::Manifests() const { return ManifestsOf(LatestSnapshot()); }

std::vector<PaimonFiles::DataFile> PaimonFiles::DataFiles() const {
  std::map<std::string, DataFile> added;
  std::set<std::string> deleted;
  for (const std::string& manifest : Manifests()) {
    for (const Record& entry : ReadRecords(*store_, location_ + "/manifest/" + manifest,
                                           "_KIND TINYINT, _FILE ROW<_FILE_NAME STRING, _LEVEL INT, _ROW_COUNT BIGINT, "
                                           "_MAX_SEQUENCE_NUMBER BIGINT>")) {
      const auto number = [&](size_t column) { return std::get<int64_t>(entry[column]); };
      const std::string identity = std::get<std::string>(entry[1]) + "@" + std::to_string(number(2));
      if (number(0) == 0) {
        added[identity] = {number(2), number(3), number(4)};
      } else {
        deleted.insert(identity);
      }
    }
  }
  std::vector<DataFile> live;
  for (const auto& [identity, file] : added) {
    if (!deleted.contains(identity)) live.push_back(file);
  }
  return live;
}

int64_t PaimonFiles::IndexedKeys() const {
  int64_t bytes = 0;
  for (const std::string& name :
       ReadNames(*store_, location_ + "/manifest/" + SnapshotField(LatestSnapshot(), "indexManifest"))) {
    bytes += Must(store_->Open(location_ + "/index/" + name))->size();
  }
  return bytes / int64_t{sizeof(int32_t)};
}

std::set<std::string> PaimonFiles::Missing() const {
  std::set<std::string> names = References(*store_, location_).needed;
  for (const std::string& path : store_->Paths()) {
    if (Must(store_->Open(path))->size() > 0) names.erase(FileName(path));
  }
  return names;
}

std::set<std::string> PaimonFiles::Strays() const {
  const References references(*store_, location_);
  std::set<std::string> paths = store_->Paths();
  std::erase_if(paths, [&](const std::string& path) {
    std::string name = FileName(path);
    if (name.ends_with(".index")) name.resize(name.rfind('.'));
    return !path.starts_with(location_ + "/") || references.needed.contains(name) || references.spare.contains(name) ||
           HoldsSnapshot(path) || IsNamedAfterFolder(path, "schema") || IsNamedAfterFolder(path, "consumer") ||
           name == "LATEST" || name == "EARLIEST";
  });
  return paths;
}

void PaimonFiles::SetOption(const std::string& key, const std::string& value) const {
  const int64_t id = Versions("schema").back();
  Json schema = ReadJson(*store_, location_ + "/schema/schema-" + std::to_string(id));
  schema["id"] = id + 1;
  schema["options"][key] = value;
  Must(WriteFile(*store_, location_ + "/schema/schema-" + std::to_string(id + 1), schema.dump()));
}

void PaimonFiles::SetField(const std::string& file, const std::string& key, const std::string& json) const {
  Json object = ReadJson(*store_, location_ + "/" + file);
  object[key] = Json::parse(json);
  Must(store_->Replace(location_ + "/" + file, object.dump()));
}

}  // namespace limno
