#include "paimon/metadata/snapshot_files.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/tasks.h"
#include "base/try.h"
#include "model/value_set.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/manifest_cache.h"
#include "paimon/metadata/paths.h"
#include "paimon/metadata/stats.h"

namespace limno::paimon {
namespace {

bool MayHold(const ManifestFile& manifest, Fields fields, std::span<const Value> partition) {
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto [min, max, nulls, nans] = DecodeStats(manifest.partition_stats, i, fields[i].type);
    const Value& value = partition[i];
    const bool outside = Compare(value, min) < 0 || (!IsNull(max) && Compare(value, max) > 0);
    if (IsNull(value) ? nulls == 0 : outside && !std::holds_alternative<double>(value)) return false;
  }
  return true;
}

}  // namespace

int32_t Partition::BucketCount(int32_t otherwise) const {
  const int32_t count = buckets.empty() ? 0 : buckets.rbegin()->second.front()->total_buckets;
  return otherwise != -1 && count > 0 ? count : otherwise;
}

int64_t Partition::NextSequence(int32_t bucket) const {
  const auto found = buckets.find(bucket);
  if (found == buckets.end()) return 0;
  return std::ranges::max(found->second, {}, [](const File& f) { return f->file.max_sequence; })->file.max_sequence + 1;
}

std::vector<IndexEntry> Partition::HashIndexes() const {
  std::vector<IndexEntry> found;
  std::ranges::copy_if(indexes, std::back_inserter(found), [](const IndexEntry& i) { return i.type == kHashIndex; });
  std::ranges::sort(found, {}, &IndexEntry::bucket);
  return found;
}

Result<Partition> NewPartition(const Store& store, std::string row) {
  Partition partition{.values = LIMNO_TRY(DecodeRow(row, store.schema().partition))};
  partition.row = std::move(row);
  partition.directory = LIMNO_TRY(PartitionDirectory(store, partition.values));
  return partition;
}

Result<std::vector<ManifestFile>> ReadManifestLists(const Store& store) {
  if (store.snapshot() == nullptr) return std::vector<ManifestFile>{};
  std::vector<ManifestFile> manifests = *LIMNO_TRY(CachedRecords<ManifestFile>(store, store.snapshot()->base_list));
  manifests.append_range(*LIMNO_TRY(CachedRecords<ManifestFile>(store, store.snapshot()->delta_list)));
  return manifests;
}

Result<std::vector<Files>> ReadManifests(const Store& store, std::span<const ManifestFile> manifests) {
  std::vector<Files> entries(manifests.size());
  const auto read = [&](size_t i) -> Status {
    const auto records = LIMNO_TRY(CachedRecords<ManifestEntry>(store, manifests[i].name));
    if (std::ssize(*records) != manifests[i].added + manifests[i].deleted) {
      return Corrupt("{}/manifest/{} has {} entries, but its list records {}", store.root(), manifests[i].name,
                     records->size(), manifests[i].added + manifests[i].deleted);
    }
    for (const ManifestEntry& entry : *records) entries[i].emplace_back(records, &entry);
    return {};
  };
  LIMNO_TRY(ParallelFor(store.context(), manifests.size(), read));
  return entries;
}

void CancelDeleted(Files& entries) {
  std::unordered_map<std::string, bool> cancelled;
  for (const File& entry : entries) {
    if (entry->kind == kDeleted) cancelled.emplace(entry->Identity(), false);
  }
  if (cancelled.empty()) return;
  std::erase_if(entries, [&](const File& entry) {
    const auto found = entry->kind == kAdded ? cancelled.find(entry->Identity()) : cancelled.end();
    return found != cancelled.end() && (found->second = true);
  });
  std::erase_if(entries, [&](const File& entry) { return entry->kind == kDeleted && cancelled[entry->Identity()]; });
}

Result<SnapshotFiles> SnapshotFiles::Load(Store store) {
  SnapshotFiles files(std::move(store));
  files.manifests_ = LIMNO_TRY(ReadManifestLists(files.store_));
  files.unread_.assign_range(std::views::iota(size_t{0}, files.manifests_.size()));
  const Snapshot* snapshot = files.store_.snapshot();
  if (snapshot == nullptr || !snapshot->index_manifest) return files;
  const auto indexes = LIMNO_TRY(CachedRecords<IndexEntry>(files.store_, *snapshot->index_manifest));
  for (const IndexEntry& index : *indexes) {
    Slot* slot = LIMNO_TRY(files.SlotOf(index.partition));
    if (index.kind == kAdded) slot->partition.indexes.push_back(index);
  }
  return files;
}

Result<SnapshotFiles::Slot*> SnapshotFiles::SlotOf(const std::string& row) {
  auto slot = slots_.find(row);
  if (slot == slots_.end()) slot = slots_.emplace(row, Slot{LIMNO_TRY(NewPartition(store_, row))}).first;
  return &slot->second;
}

Status SnapshotFiles::ReadWhere(const std::function<bool(const ManifestFile&)>& wanted) {
  const auto taken = std::ranges::stable_partition(unread_, [&](size_t i) { return !wanted(manifests_[i]); });
  std::vector<ManifestFile> manifests;
  for (const size_t position : taken) manifests.push_back(manifests_[position]);
  std::vector<Files> entries = LIMNO_TRY(ReadManifests(store_, manifests));
  for (size_t i = 0; i < entries.size(); ++i) {
    for (File& entry : entries[i]) {
      Slot* slot = LIMNO_TRY(SlotOf(entry->partition));
      slot->entries[taken[static_cast<int64_t>(i)]].push_back(std::move(entry));
    }
  }
  unread_.erase(taken.begin(), taken.end());
  return {};
}

void SnapshotFiles::Resolve(Slot& slot) {
  if (std::exchange(slot.resolved, true)) return;
  Files entries;
  for (auto& [position, part] : std::exchange(slot.entries, {})) entries.append_range(part | std::views::as_rvalue);
  CancelDeleted(entries);
  for (File& entry : entries) {
    if (entry->kind == kAdded) slot.partition.buckets[entry->bucket].push_back(std::move(entry));
  }
}

Result<const Partition*> SnapshotFiles::Find(const std::string& row) {
  Slot* slot = LIMNO_TRY(SlotOf(row));
  if (slot->resolved) return &slot->partition;
  LIMNO_TRY(ReadWhere([&](const ManifestFile& manifest) {
    return MayHold(manifest, store_.schema().partition, slot->partition.values);
  }));
  Resolve(*slot);
  return &slot->partition;
}

Result<std::vector<const Partition*>> SnapshotFiles::Select(const Predicate& filter) {
  const Fields fields = store_.schema().partition;
  const Predicate on_partition = Restrict(filter, [&](int32_t id) { return FindField(fields, id) != nullptr; });
  LIMNO_TRY(ReadWhere([&](const ManifestFile& manifest) {
    const auto stats = [&](int32_t id) {
      ColumnStats column = DecodeStats(manifest.partition_stats, PositionOf(fields, id), FindField(fields, id)->type);
      // Writers differ in what they count, so a count says only whether there are nulls.
      if (column.null_count != 0) column.null_count.reset();
      return column;
    };
    return MatchStats(on_partition, manifest.added + manifest.deleted, stats) != Match::kNone;
  }));
  std::vector<const Partition*> selected;
  for (Slot& slot : slots_ | std::views::values) {
    if (!MatchRow(on_partition, fields, slot.partition.values)) continue;
    Resolve(slot);
    if (!slot.partition.buckets.empty()) selected.push_back(&slot.partition);
  }
  std::ranges::stable_sort(selected, [](const Partition* a, const Partition* b) {
    return std::ranges::lexicographical_compare(a->values, b->values, Precedes);
  });
  return selected;
}

void SnapshotFiles::Add(const File& file) {
  delta_.push_back(file);
  const auto slot = slots_.find(file->partition);
  if (slot != slots_.end() && slot->second.resolved) slot->second.partition.buckets[file->bucket].push_back(file);
}

bool SnapshotFiles::Remove(const Files& files) {
  std::unordered_set<std::string> identities;
  for (const File& file : files) identities.insert(file->Identity());
  const auto removed = [&](const File& live) { return identities.contains(live->Identity()); };
  auto& buckets = slots_.at(files[0]->partition).partition.buckets;
  std::set<int32_t> touched;
  for (const File& file : files) touched.insert(file->bucket);
  int64_t live = 0;
  for (const int32_t bucket : touched)
    live += buckets.contains(bucket) ? std::ranges::count_if(buckets[bucket], removed) : 0;
  if (live < std::ssize(files)) return false;
  for (const int32_t bucket : touched) {
    std::erase_if(buckets[bucket], removed);
    if (buckets[bucket].empty()) buckets.erase(bucket);
  }
  for (const File& file : files) delta_.push_back(Edited(file, [](ManifestEntry& entry) { entry.kind = kDeleted; }));
  return true;
}

void SnapshotFiles::SetIndex(const IndexEntry& index) {
  std::vector<IndexEntry>& indexes = slots_.at(index.partition).partition.indexes;
  std::erase_if(indexes, [&](const IndexEntry& old) { return old.bucket == index.bucket && old.type == index.type; });
  indexes.push_back(index);
  indexes_changed_ = true;
}

void SnapshotFiles::SwapIndexes(std::span<const IndexEntry> removed, std::span<const IndexEntry> added) {
  for (const IndexEntry& index : removed) {
    std::erase_if(slots_.at(index.partition).partition.indexes,
                  [&](const IndexEntry& old) { return old.name == index.name; });
  }
  for (const IndexEntry& index : added) slots_.at(index.partition).partition.indexes.push_back(index);
  indexes_changed_ |= !removed.empty() || !added.empty();
}

void SnapshotFiles::Clear(const std::string& row) {
  Partition& partition = slots_.at(row).partition;
  while (!partition.buckets.empty()) Remove(Files(partition.buckets.begin()->second));
  indexes_changed_ |= !partition.indexes.empty();
  partition.indexes.clear();
}

std::vector<const IndexEntry*> SnapshotFiles::AllIndexes() const {
  std::vector<const IndexEntry*> all;
  for (const Slot& slot : slots_ | std::views::values) {
    for (const IndexEntry& index : slot.partition.indexes) all.push_back(&index);
  }
  return all;
}

}  // namespace limno::paimon
