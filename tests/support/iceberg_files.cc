#include "support/iceberg_files.h"

#include "iceberg/metadata/manifest.h"
#include "support/testing.h"

namespace limno {

IcebergFiles::IcebergFiles(const std::shared_ptr<MemoryFileSystem>& store, const std::string& location)
    : strays(store->Paths()) {
  using namespace iceberg;
  const Store table = Must(Store::Open({location, false, Context({.threads = 1, .file_system = store})}));
  std::set<std::string> seen;
  // Returns whether the file is there, and new.
  const auto note = [&](const std::string& recorded) {
    const std::string path = Must(table.Resolve(recorded));
    if (!seen.insert(path).second) return false;
    if (strays.erase(path) == 0 || Must(store->Open(path))->size() == 0) missing.insert(path);
    return !missing.contains(path);
  };
  const auto visit = [&](const Snapshot& snapshot) {
    if (!note(snapshot.manifest_list)) return;
    for (const ManifestFile& manifest : Must(ReadManifestList(table, snapshot))) {
      if (!note(manifest.path)) continue;
      for (const Entry& entry : Must(ReadManifest(table, manifest, std::span<const int32_t>()))) {
        if (entry->status == EntryStatus::kDeleted) continue;
        note(entry->file.path);
        if (snapshot.id == latest_snapshot && entry->file.content == Content::kData) data.insert(entry->file.path);
      }
    }
  };
  if (const Snapshot* head = table.metadata().Head()) {
    latest_snapshot = head->id;
    visit(*head);
  }
  for (const Snapshot& snapshot : table.metadata().snapshots) visit(snapshot);
  std::erase_if(strays, [](const std::string& path) {
    return path.ends_with(".metadata.json") || path.ends_with("/version-hint.text");
  });
}

}  // namespace limno
