#include "iceberg/read/changes.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/try.h"
#include "iceberg/metadata/partition.h"

namespace limno::iceberg {
namespace {

Status AddAppended(const Store& store, const Snapshot& snapshot, FileFilter& filter, std::vector<FileRead>& reads) {
  std::vector<ManifestFile> manifests = LIMNO_TRY(ReadManifestList(store, snapshot));
  // A version 1 snapshot without a list does not say which of its manifests it added.
  std::erase_if(manifests, [&](const ManifestFile& manifest) {
    return manifest.holds_deletes || (manifest.snapshot_id != snapshot.id && !snapshot.manifest_list.empty());
  });
  const std::vector<int32_t> tested = TestedFields(filter.predicate());
  for (const Entry& entry : LIMNO_TRY(ReadManifests(store, manifests, tested)) | std::views::join) {
    if (entry->status != EntryStatus::kAdded || entry->snapshot_id != snapshot.id) continue;
    if (LIMNO_TRY(filter.MatchFile(entry->file)) != Match::kNone)
      reads.push_back({.data = entry, .snapshot_id = snapshot.id});
  }
  return {};
}

// Adds the files that a commit removed or added, removals first. Equal rows are in one partition, unless specs differ.
void AddWholeFiles(std::vector<FileRead> files, std::vector<FileRead>& reads) {
  const bool one_spec = std::ranges::all_of(
      files, [&](const FileRead& read) { return read.data->file.spec_id == files[0].data->file.spec_id; });
  std::map<std::string, std::vector<FileRead>> groups;
  for (FileRead& read : files) {
    groups[one_spec ? PartitionKey(0, read.data->file.partition) : ""].push_back(std::move(read));
  }
  const auto append_if = [&](bool removes, bool adds) {
    for (std::vector<FileRead>& group : groups | std::views::values) {
      if (group.front().removed != removes || group.back().removed == adds) continue;
      for (FileRead& read : group) read.rewrite = removes && adds ? std::ssize(reads) + 1 : 0;
      reads.append_range(group);
    }
  };
  append_if(true, false);
  append_if(true, true);
  append_if(false, true);
}

// Compares the files of a snapshot with its parent's.
void AddDifference(const TableMetadata& metadata, const LiveFiles& before, const LiveFiles& after, int64_t snapshot_id,
                   std::vector<FileRead>& reads) {
  std::set<std::string> old_deletes;
  for (const Entry& entry : before.deletes) old_deletes.insert(IdentityOf(entry->file));
  Entries new_deletes;
  for (const Entry& entry : after.deletes) {
    if (!old_deletes.contains(IdentityOf(entry->file))) new_deletes.push_back(entry);
  }
  std::map<std::string_view, Entry> added;
  for (const Entry& entry : after.data) added[entry->file.path] = entry;
  const DeleteIndex fresh(metadata, new_deletes);
  std::vector<FileRead> whole;
  for (const Entry& entry : before.data) {
    FileRead read{entry, before.index.For(*entry), std::nullopt, snapshot_id, true};
    if (added.erase(entry->file.path) == 0) {
      whole.push_back(std::move(read));
    } else if (const FileDeletes& picks = read.picks.emplace(fresh.For(*entry));
               !picks.positions.empty() || !picks.keys.empty()) {
      reads.push_back(std::move(read));
    }
  }
  for (const Entry& entry : added | std::views::values)
    whole.push_back({entry, after.index.For(*entry), std::nullopt, snapshot_id});
  AddWholeFiles(std::move(whole), reads);
}

}  // namespace

bool IsOptimizing(const Snapshot& snapshot) {
  const auto producer = snapshot.summary.find(std::string(kProducerKey));
  return producer != snapshot.summary.end() && producer->second == kOptimizer;
}

Result<std::vector<FileRead>> PlanChanges(const Store& store, const Snapshot* last, std::optional<int64_t> since,
                                          bool only_appends, FileFilter& filter) {
  const TableMetadata& metadata = store.metadata();
  std::vector<const Snapshot*> commits = metadata.Ancestry(last);
  if (last == nullptr ? !since : last->id == since) return std::vector<FileRead>{};
  const auto first = std::ranges::find(commits, since, &Snapshot::parent_id);
  if (first == commits.end()) {
    if (!since)
      return Fail(ErrorKind::kNotFound, "the first snapshots of {} have expired; name one to start after",
                  store.root());
    return Fail(ErrorKind::kNotFound, "snapshot {} is not in the kept history of the snapshot that is read", *since);
  }
  commits.erase(first + 1, commits.end());
  std::vector<FileRead> reads;
  for (const Snapshot* snapshot : commits | std::views::reverse) {
    if (snapshot->operation() == "replace" || IsOptimizing(*snapshot)) continue;
    if (snapshot->operation() == "append") {
      LIMNO_TRY(AddAppended(store, *snapshot, filter, reads));
      continue;
    }
    if (only_appends) {
      return Invalid("snapshot {} did more than append ({}); read the table's changes instead", snapshot->id,
                     snapshot->operation());
    }
    const Snapshot* parent = snapshot->parent_id ? metadata.FindSnapshot(*snapshot->parent_id) : nullptr;
    if (snapshot->parent_id && parent == nullptr) {
      return Fail(ErrorKind::kNotFound, "what snapshot {} deleted is not known, as its parent has expired",
                  snapshot->id);
    }
    const LiveFiles before = LIMNO_TRY(LiveFiles::Load(store, parent, filter));
    AddDifference(metadata, before, LIMNO_TRY(LiveFiles::Load(store, snapshot, filter)), snapshot->id, reads);
  }
  return reads;
}

}  // namespace limno::iceberg
