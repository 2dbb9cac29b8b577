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

std::set<std::string> PaimonFiles::Referenced() const {
  std::set<std::string> names;
  const std::string folder = location_ + "/manifest/";
  for (const int64_t id : Versions("snapshot")) {
    names.insert({SnapshotField(id, "baseManifestList"), SnapshotField(id, "deltaManifestList")});
    for (const std::string& manifest : ManifestsOf(id)) {
      if (!names.insert(manifest).second) continue;
      names.insert_range(ReadNames(*store_, folder + manifest, "_FILE ROW<_FILE_NAME STRING>"));
    }
    if (const std::string index = SnapshotField(id, "indexManifest"); !index.empty() && names.insert(index).second) {
      names.insert_range(ReadNames(*store_, folder + index));
    }
  }
  return names;
}

std::set<std::string> PaimonFiles::Missing() const {
  std::set<std::string> names = Referenced();
  for (const std::string& path : store_->Paths()) {
    if (path.starts_with(location_ + "/") && Must(store_->Open(path))->size() > 0) names.erase(FileName(path));
  }
  return names;
}

std::set<std::string> PaimonFiles::Strays() const {
  const std::set<std::string> referenced = Referenced();
  std::set<std::string> paths = store_->Paths();
  std::erase_if(paths, [&](const std::string& path) {
    const std::string name = FileName(path);
    return !path.starts_with(location_ + "/") || referenced.contains(name) || name.starts_with("snapshot-") ||
           name.starts_with("schema-") || name == "LATEST" || name == "EARLIEST";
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
