#include "iceberg/maintain/reach.h"

#include <mutex>

#include "base/tasks.h"
#include "iceberg/metadata/version_files.h"
#include "io/files.h"

namespace limno::iceberg {

Result<Reached> Reach::Extend(const Store& store, std::span<const Snapshot> snapshots, IfMissing missing) {
  Reached reached;
  std::vector<const Snapshot*> unread;
  for (const Snapshot& snapshot : snapshots) {
    const bool has_list = !snapshot.manifest_list.empty();
    if (has_list && !met_.insert(snapshot.manifest_list).second) continue;
    if (has_list) reached.lists.push_back(snapshot.manifest_list);
    unread.push_back(&snapshot);
  }
  std::mutex mutex;
  LIMNO_TRY(ParallelFor(store.context(), unread.size(), [&](size_t i) -> Status {
    Result<std::vector<ManifestFile>> manifests = ReadManifestList(store, *unread[i]);
    if (missing == IfMissing::kSkip && IsNotFound(manifests)) return {};
    if (!manifests.ok()) return manifests.error();
    const std::lock_guard lock(mutex);
    for (ManifestFile& manifest : *manifests) {
      if (met_.insert(manifest.path).second) reached.manifests.push_back(std::move(manifest));
    }
    return {};
  }));
  return reached;
}

Status VisitFiles(const Store& store, const Reached& reached, const std::function<Status(const std::string&)>& visit,
                  IfMissing missing) {
  for (const std::string& list : reached.lists) LIMNO_TRY(visit(LIMNO_TRY(store.Resolve(list))));
  std::mutex mutex;
  return ParallelFor(store.context(), reached.manifests.size(), [&](size_t i) -> Status {
    const Result<Entries> entries = ReadManifest(store, reached.manifests[i], std::span<const int32_t>());
    if (missing == IfMissing::kSkip && IsNotFound(entries)) return {};
    if (!entries.ok()) return entries.error();
    const std::lock_guard lock(mutex);
    for (const Entry& entry : *entries) {
      if (entry->status != EntryStatus::kDeleted) LIMNO_TRY(visit(LIMNO_TRY(store.Resolve(entry->file.path))));
    }
    return visit(LIMNO_TRY(store.Resolve(reached.manifests[i].path)));
  });
}

Status CheckSameTable(const Store& store, const std::string& metadata_file) {
  Result<std::string> contents = ReadFile(store.context().file_system(), metadata_file);
  if (IsNotFound(contents)) return {};
  const std::string uuid = LIMNO_TRY(Naming(metadata_file, DecodeVersion(LIMNO_TRY(std::move(contents))))).uuid;
  if (uuid.empty() || uuid == store.metadata().uuid) return {};
  return Unsupported("{} belongs to another table, which may share files with this one; nothing was removed",
                     metadata_file);
}

Result<Cleaner> NewCleaner(const Store& store) {
  LIMNO_TRY(store.CheckChangeable());
  const Settings& settings = store.settings();
  if (!settings.may_remove_files) return Unsupported("the table has gc.enabled=false, so its files may be shared");
  // Versions form a chain, so a table that was here before this one has the first of them.
  const std::vector<VersionName> versions = LIMNO_TRY(ListVersions(store.root(), store.context()));
  if (!versions.empty()) LIMNO_TRY(CheckSameTable(store, store.root() + "/metadata/" + versions.front().file));
  std::vector<std::string> declared;
  for (const std::string& folder : {settings.data_path, settings.metadata_path}) {
    if (!folder.empty()) declared.push_back(LIMNO_TRY(store.Resolve(folder)));
  }
  return Cleaner::For(store.root(), declared, store.context());
}

}  // namespace limno::iceberg
