#include "paimon/write/rebase.h"

#include <algorithm>
#include <ranges>

#include "paimon/buckets/cross_partition.h"
#include "paimon/buckets/postponed.h"
#include "paimon/buckets/stored_rows.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/write/increment_writer.h"
#include "table/reader.h"

namespace limno::paimon {
namespace {

using Buckets = std::set<int32_t>;

// Moves the files of some buckets out of `files`.
Files Extract(Files& files, const Buckets& buckets) {
  const auto rest = std::ranges::stable_partition(files, [&](const File& f) { return !buckets.contains(f->bucket); });
  Files extracted(std::from_range, rest);
  files.erase(rest.begin(), rest.end());
  return extracted;
}

class Rebase {
 public:
  Rebase(SnapshotFiles& files, int64_t sequence_gap, NewFiles& new_files)
      : files_(files),
        store_(files.store()),
        schema_(store_.schema()),
        sequence_gap_(sequence_gap),
        new_files_(new_files) {}

  Status Apply(Increment increment, std::vector<Increment>& applied) {
    if (!schema_.bucketed()) {
      Add(applied.emplace_back(std::move(increment)), nullptr);
      return {};
    }
    const Partition& partition = *LIMNO_TRY(files_.Find(increment.partition));
    Buckets misplaced = Miscounted(increment, partition);
    if (HasHashIndex(schema_)) {
      LIMNO_TRY(JoinIndexes(increment, partition, misplaced));
    } else {
      std::erase_if(increment.indexes, [](const IndexEntry& index) { return index.type == kHashIndex; });
    }
    const Increment moved{.partition = partition.row,
                          .files = Extract(increment.files, misplaced),
                          .changelog = Extract(increment.changelog, misplaced)};
    for (const auto& [bucket, ours] : ByBucket(std::exchange(increment.files, {}))) {
      increment.files.append_range(LIMNO_TRY(AsNewest(ours, partition)));
    }
    Add(applied.emplace_back(std::move(increment)), &partition);
    if (misplaced.empty()) return {};
    indexes_.erase(&partition);
    Add(applied.emplace_back(
            LIMNO_TRY(IncrementWriter::Reroute(moved, {.sequence_gap = sequence_gap_}, files_, new_files_))),
        &partition);
    return {};
  }

 private:
  // Buckets whose rows were spread in another way than the partition's are.
  Buckets Miscounted(const Increment& increment, const Partition& partition) const {
    Buckets buckets;
    for (const File& file : increment.files) {
      const int32_t count = file->total_buckets;
      const bool fits = file->bucket == kPostponedBucket
                            ? schema_.postponed_buckets()
                            : (count > 0) == (schema_.options.bucket != -1) && partition.BucketCount(count) == count;
      if (!fits) buckets.insert(file->bucket);
    }
    return buckets;
  }

  Result<std::vector<int32_t>> HashesOfRows(const Files& files, const Partition& partition) const {
    ReadPlan plan{.fields = schema_.key, .retractions = Retractions::kKeep};
    LIMNO_TRY(AddAsStored(store_, partition, files, plan));
    const std::unique_ptr<JobStream> stream = Read(std::move(plan), store_.context());
    std::vector<int32_t> hashes;
    while (const std::optional<Batch> keys = LIMNO_TRY(stream->Next())) {
      hashes.append_range(LIMNO_TRY(HashRows(schema_.key, keys->columns, keys->rows, store_.context())));
    }
    return hashes;
  }

  // Makes the increment's hash indexes the union of its own and the partition's. Buckets that cannot join are
  // misplaced.
  Status JoinIndexes(Increment& increment, const Partition& partition, Buckets& misplaced) {
    std::vector<IndexEntry> current = partition.HashIndexes();
    const std::map<int32_t, Files> buckets = ByBucket(increment.files);
    std::map<int32_t, IndexEntry> written;
    for (const IndexEntry& entry : increment.indexes) written[entry.bucket] = entry;
    const auto indexed = [&](int32_t bucket) {
      return written.contains(bucket) || std::ranges::binary_search(current, bucket, {}, &IndexEntry::bucket);
    };
    if (std::ranges::equal(current, increment.indexes_seen, {}, &IndexEntry::name, &IndexEntry::name) &&
        std::ranges::all_of(buckets | std::views::keys, indexed)) {
      indexes_.erase(&partition);
      return {};
    }
    if (!indexes_.contains(&partition)) indexes_.emplace(&partition, LIMNO_TRY(HashIndex::Load(store_, partition)));
    HashIndex& index = indexes_.at(&partition);
    increment.indexes.clear();
    for (const auto& [bucket, ours] : buckets) {
      if (misplaced.contains(bucket)) continue;
      const auto own = written.find(bucket);
      const std::vector<int32_t> hashes = LIMNO_TRY(
          own == written.end() ? HashesOfRows(ours, partition) : HashIndex::ReadHashes(store_, partition, own->second));
      if (!index.Place(hashes, bucket)) {
        misplaced.insert(bucket);
      } else if (own != written.end() && index.Adopt(own->second)) {
        increment.indexes.push_back(own->second);
      }
    }
    increment.indexes.append_range(LIMNO_TRY(index.WriteChanged(new_files_)));
    increment.indexes_seen = std::move(current);
    return {};
  }

  // One bucket's files, with higher sequence numbers if their rows would not be the newest.
  Result<Files> AsNewest(const Files& ours, const Partition& partition) {
    const int32_t bucket = ours[0]->bucket;
    if (bucket == kPostponedBucket) return DatedAfterOthers(ours, partition);
    const int64_t lowest =
        std::ranges::min(ours, {}, [](const File& f) { return f->file.min_sequence; })->file.min_sequence;
    const Files rivals =
        LiveWhere(partition, bucket, [&](const DataFile& file) { return file.max_sequence >= lowest; });
    if (!schema_.keyed() || !LIMNO_TRY(AnyOverlap(ours, rivals, schema_.key))) return ours;
    ReadPlan plan = CopyPlan(schema_);
    LIMNO_TRY(AddMerged(store_, partition, ours, {}, plan));
    const Placement placement{.partition = &partition,
                              .bucket = bucket,
                              .total_buckets = ours[0]->total_buckets,
                              .sequence = partition.NextSequence(bucket) + sequence_gap_};
    const Context& context = store_.context();
    RollingWriter writer(LIMNO_TRY(LayoutOf(store_, placement, BlockBytes(1, context))), new_files_, context);
    LIMNO_TRY(ReadInto(std::move(plan), [&](const RowSource& rows) { return writer.Write(rows); }, context));
    LIMNO_TRY(writer.Finish());
    return EntriesOf(store_, placement, writer.files());
  }

  void Add(const Increment& increment, const Partition* partition) {
    std::map<int32_t, int64_t> next;
    for (const File& file : increment.files) {
      if (schema_.keyed()) {
        files_.Add(file);
        continue;
      }
      // An append table's sequence numbers are only in its manifests, where they keep files in the order of commits.
      // Without buckets the snapshot's id does that, and no manifest has to be read.
      files_.Add(Edited(file, [&](ManifestEntry& entry) {
        entry.file.min_sequence = entry.file.max_sequence =
            store_.snapshot() == nullptr ? 1 : store_.snapshot()->id + 1;
        if (partition == nullptr) return;
        if (!next.contains(entry.bucket)) next[entry.bucket] = partition->NextSequence(entry.bucket);
        entry.file.min_sequence = next[entry.bucket];
        entry.file.max_sequence = (next[entry.bucket] += entry.file.rows) - 1;
      }));
    }
    for (const IndexEntry& index : increment.indexes) files_.SetIndex(index);
  }

  SnapshotFiles& files_;
  const Store& store_;
  const TableSchema& schema_;
  int64_t sequence_gap_;
  NewFiles& new_files_;
  /// Saves each of many writers' increments from reading what those before it added.
  std::map<const Partition*, HashIndex> indexes_;
};

}  // namespace

Result<std::vector<Increment>> Apply(std::vector<Increment> increments, SnapshotFiles& files, int64_t sequence_gap,
                                     NewFiles& new_files) {
  Rebase rebase(files, sequence_gap, new_files);
  std::vector<Increment> applied;
  for (Increment& increment : increments) LIMNO_TRY(rebase.Apply(std::move(increment), applied));
  if (TracksKeys(files.store().schema())) LIMNO_TRY(CheckKeysStayed(files, applied));
  return applied;
}

}  // namespace limno::paimon
