#include "paimon/write/manifest_writer.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "model/value_set.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/stats.h"

namespace limno::paimon {
namespace {

using PartitionValues = std::map<std::string_view, std::vector<Value>>;

// About what it takes after compression.
int64_t StoredBytes(const ManifestEntry& entry) {
  const DataFile& file = entry.file;
  return 16 +
         ((std::ssize(file.min_key) * 2 + std::ssize(file.value_stats.min) + std::ssize(file.value_stats.max)) / 4);
}

template <typename T>
void Widen(std::optional<T>& min, std::optional<T>& max, T value) {
  min = std::min(min.value_or(value), value);
  max = std::max(max.value_or(value), value);
}

Result<ManifestFile> WriteManifest(const Store& store, const std::vector<const ManifestEntry*>& entries,
                                   const PartitionValues& partitions, NewFiles& new_files) {
  const RecordFile written = LIMNO_TRY(WriteRecords(store, entries, new_files));
  ManifestFile manifest{.name = written.name, .bytes = written.bytes};
  std::vector<ColumnStats> stats(store.schema().partition.size(), {.null_count = 0});
  for (const ManifestEntry* entry : entries) {
    ++(entry->kind == kAdded ? manifest.added : manifest.deleted);
    manifest.schema_id = std::max(manifest.schema_id, entry->file.schema_id);
    Widen(manifest.min_bucket, manifest.max_bucket, entry->bucket);
    Widen(manifest.min_level, manifest.max_level, entry->file.level);
    for (auto&& [column, value] : std::views::zip(stats, partitions.at(entry->partition))) {
      *column.null_count += static_cast<int64_t>(IsNull(value));
      if (!IsNull(value) && (IsNull(column.min) || Precedes(value, column.min))) column.min = value;
      if (Precedes(column.max, value)) column.max = value;
    }
  }
  manifest.partition_stats = LIMNO_TRY(EncodeStats(store.schema().partition, stats, store.context()));
  return manifest;
}

// Where the manifests that are worth merging start.
size_t MergeStart(std::span<const ManifestFile> manifests, const Options& options) {
  const auto enough = static_cast<size_t>(std::max<int64_t>(options.manifest_merge_count, 2));
  if (manifests.size() < enough) return manifests.size();
  int64_t added = 0;
  int64_t deleted = 0;
  for (const ManifestFile& manifest : manifests) {
    added += manifest.added;
    deleted += manifest.deleted;
  }
  if (deleted * 2 > added) return 0;
  // A manifest stays if it is fairly full, or larger than all after it together: so an entry is rewritten only a few
  // times.
  size_t start = 0;
  for (int64_t after = added + deleted; start < manifests.size(); ++start) {
    const int64_t entries = manifests[start].added + manifests[start].deleted;
    after -= entries;
    if (manifests[start].bytes < options.manifest_bytes / 8 && entries <= after) break;
  }
  return manifests.size() - start >= enough ? start : manifests.size();
}

}  // namespace

Result<std::vector<ManifestFile>> WriteManifests(const Store& store, Files entries, NewFiles& new_files) {
  PartitionValues partitions;
  for (const File& entry : entries) {
    if (partitions.contains(entry->partition)) continue;
    partitions[entry->partition] = LIMNO_TRY(DecodeRow(entry->partition, store.schema().partition));
  }
  std::ranges::stable_sort(entries, [&](const File& a, const File& b) {
    return a->partition != b->partition &&
           std::ranges::lexicographical_compare(partitions.at(a->partition), partitions.at(b->partition), Precedes);
  });
  std::vector<ManifestFile> manifests;
  std::vector<const ManifestEntry*> pending;
  int64_t bytes = 0;
  for (const File& entry : entries) {
    pending.push_back(entry.get());
    bytes += StoredBytes(*entry);
    if (bytes < store.schema().options.manifest_bytes && &entry != &entries.back()) continue;
    manifests.push_back(LIMNO_TRY(WriteManifest(store, std::exchange(pending, {}), partitions, new_files)));
    bytes = 0;
  }
  return manifests;
}

Result<std::vector<ManifestFile>> MergeManifests(const Store& store, std::vector<ManifestFile> manifests, bool all,
                                                 NewFiles& new_files) {
  const size_t start = all ? 0 : MergeStart(manifests, store.schema().options);
  if (manifests.size() - start < 2) return manifests;
  Files entries(std::from_range,
                LIMNO_TRY(ReadManifests(store, std::span(manifests).subspan(start))) | std::views::join);
  CancelDeleted(entries);
  manifests.resize(start);
  manifests.append_range(LIMNO_TRY(WriteManifests(store, std::move(entries), new_files)));
  return manifests;
}

}  // namespace limno::paimon
