#include "paimon/write/rebase.h"

#include <algorithm>
#include <ranges>

#include "paimon/read/sections.h"
#include "paimon/write/increment_writer.h"
#include "table/reader.h"

namespace limno::paimon {
namespace {

using Buckets = std::set<int32_t>;

std::map<int32_t, Files> ByBucket(const Files& files) {
  std::map<int32_t, Files> buckets;
  for (const File& file : files) buckets[file->bucket].push_back(file);
  return buckets;
}

// Buckets whose new rows would not be the newest, or were spread over another number of buckets.
Result<Buckets> OvertakenBuckets(const Increment& increment, const Partition& partition, const TableSchema& schema) {
  Buckets stale;
  for (const auto& [bucket, ours] : ByBucket(increment.files)) {
    const int32_t count = ours[0]->total_buckets;
    const Files rivals = LiveWhere(partition, bucket, [&](const DataFile& file) {
      return schema.keyed() && file.max_sequence >= ours[0]->file.min_sequence;
    });
    const bool same_mode = (count > 0) == (schema.options.bucket > 0);
    if (!same_mode || partition.BucketCount(count) != count || LIMNO_TRY(AnyOverlap(ours, rivals, schema.key))) {
      stale.insert(bucket);
    }
  }
  return stale;
}

// Makes the increment's hash indexes the union of its own and the partition's. Buckets that cannot join become stale.
Status JoinIndexes(Increment& increment, const Store& store, const Partition& partition, Buckets& stale,
                   NewFiles& new_files) {
  std::vector<IndexEntry> current = partition.HashIndexes();
  if (std::ranges::equal(current, increment.indexes_seen, {}, &IndexEntry::name, &IndexEntry::name)) return {};
  HashIndex index = LIMNO_TRY(HashIndex::Load(store, partition));
  std::map<int32_t, const IndexEntry*> ours;
  for (const IndexEntry& entry : increment.indexes_seen) ours[entry.bucket] = &entry;
  for (const IndexEntry& entry : increment.indexes) ours[entry.bucket] = &entry;
  for (const int32_t bucket : ByBucket(increment.files) | std::views::keys) {
    if (stale.contains(bucket)) continue;
    const Result<std::vector<int32_t>> hashes = HashIndex::ReadHashes(store, partition, *ours.at(bucket));
    if (IsNotFound(hashes) || !index.Place(LIMNO_TRY(hashes), bucket)) stale.insert(bucket);
  }
  increment.indexes = LIMNO_TRY(index.WriteChanged(new_files));
  increment.indexes_seen = std::move(current);
  return {};
}

void Add(const Increment& increment, SnapshotFiles& files, const Partition* partition) {
  const Store& store = files.store();
  std::map<int32_t, int64_t> next;
  for (const File& file : increment.files) {
    if (store.schema().keyed()) {
      files.Add(file);
      continue;
    }
    // An append table's sequence numbers are only in its manifests, where they keep files in the order of commits.
    // Without buckets the snapshot's id does that, and no manifest has to be read.
    files.Add(Edited(file, [&](ManifestEntry& entry) {
      entry.file.min_sequence = entry.file.max_sequence = store.snapshot() == nullptr ? 1 : store.snapshot()->id + 1;
      if (partition == nullptr) return;
      if (!next.contains(entry.bucket)) next[entry.bucket] = partition->NextSequence(entry.bucket);
      entry.file.min_sequence = next[entry.bucket];
      entry.file.max_sequence = (next[entry.bucket] += entry.file.rows) - 1;
    }));
  }
  for (const IndexEntry& index : increment.indexes) files.SetIndex(index);
}

Result<std::vector<Increment>> Replay(const Files& stale, const Partition& partition, SnapshotFiles& files,
                                      int64_t sequence_gap, NewFiles& new_files) {
  const Store& store = files.store();
  ReadPlan plan{.fields = RowFields(store.schema(), false), .retractions = Retractions::kKeep, .ordered = true};
  SectionBuilder builder(store, plan);
  for (const File& file : stale) LIMNO_TRY(builder.Add(partition, {{file}}));
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), store.context());
  const auto writer = LIMNO_TRY(IncrementWriter::New(files, new_files, {}, sequence_gap));
  while (std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    const Column kinds = store.schema().keyed() ? batch->columns.back() : nullptr;
    batch->columns.resize(store.schema().fields.size());
    LIMNO_TRY(writer->Write(*std::move(batch), kinds));
  }
  return writer->Finish();
}

}  // namespace

Result<std::vector<Increment>> Apply(Increment increment, SnapshotFiles& files, int64_t sequence_gap,
                                     NewFiles& new_files) {
  const TableSchema& schema = files.store().schema();
  if (!schema.bucketed()) {
    Add(increment, files, nullptr);
    return std::vector{std::move(increment)};
  }
  const Partition* partition = LIMNO_TRY(files.Find(increment.partition));
  Buckets stale = LIMNO_TRY(OvertakenBuckets(increment, *partition, schema));
  if (schema.dynamic_buckets()) LIMNO_TRY(JoinIndexes(increment, files.store(), *partition, stale, new_files));
  const auto rest =
      std::ranges::stable_partition(increment.files, [&](const File& f) { return !stale.contains(f->bucket); });
  const Files stale_files(std::from_range, rest);
  increment.files.erase(rest.begin(), rest.end());
  Add(increment, files, partition);

  std::vector applied{std::move(increment)};
  if (stale_files.empty()) return applied;
  for (Increment& replayed : LIMNO_TRY(Replay(stale_files, *partition, files, sequence_gap, new_files))) {
    Add(applied.emplace_back(std::move(replayed)), files, partition);
  }
  return applied;
}

}  // namespace limno::paimon
