#include "paimon/write/apply_rewrite.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/read/sorted_runs.h"
#include "paimon/write/vector_files.h"

namespace limno::paimon {
namespace {

using Names = std::set<std::string>;

Files InBucket(const Files& files, int32_t bucket) {
  return {std::from_range, files | std::views::filter([&](const File& entry) { return entry->bucket == bucket; })};
}

Names NamesOf(const Files& files) {
  return {std::from_range, files | std::views::transform([](const File& entry) { return entry->file.name; })};
}

Names NamesOf(std::span<const IndexEntry> indexes, int32_t bucket) {
  Names names;
  for (const IndexEntry& index : indexes) {
    if (index.bucket == bucket) names.insert(index.name);
  }
  return names;
}

// What a rewrite does to one bucket, against the files that the bucket has now.
class BucketCheck {
 public:
  BucketCheck(const Rewrite& rewrite, const TableSchema& schema, const Partition& partition, int32_t bucket)
      : rewrite_(rewrite),
        schema_(schema),
        partition_(partition),
        bucket_(bucket),
        before_(InBucket(rewrite.before, bucket)),
        after_(InBucket(rewrite.after, bucket)),
        inputs_(NamesOf(before_)) {}

  /// The index files to remove, or nothing if the rewrite would lose or misplace marks.
  std::optional<std::vector<IndexEntry>> ReplacedVectors() const {
    Names marked;
    for (const IndexEntry& index : rewrite_.vectors_after) {
      if (index.bucket != bucket_ || !index.deletion_ranges) continue;
      for (const DeletionRange& range : *index.deletion_ranges) marked.insert(range.data_file);
    }
    Names touched = inputs_;
    touched.insert_range(marked);
    std::vector<IndexEntry> current = VectorFilesOf(schema_, partition_, bucket_, touched);
    // Java replaces a bucket's only index file without naming it, and leaves it alone if it has no new one.
    if (rewrite_.foreign && schema_.bucketed()) {
      if (NamesOf(rewrite_.vectors_after, bucket_).empty() && NamesOf(rewrite_.vectors_before, bucket_).empty())
        current.clear();
      return current;
    }
    const Names seen = NamesOf(rewrite_.vectors_before, bucket_);
    const Names live = NamesOf(partition_.indexes, bucket_);
    if (!std::ranges::includes(seen, NamesOf(current, bucket_)) || !std::ranges::includes(live, seen))
      return std::nullopt;
    Names staying =
        NamesOf(LiveWhere(partition_, bucket_, [&](const DataFile& file) { return !inputs_.contains(file.name); }));
    staying.insert_range(NamesOf(after_));
    if (seen != NamesOf(rewrite_.vectors_after, bucket_) && !std::ranges::includes(staying, marked))
      return std::nullopt;
    return std::vector(std::from_range, rewrite_.vectors_before | std::views::filter([&](const IndexEntry& index) {
                                          return index.bucket == bucket_;
                                        }));
  }

  Result<bool> KeysStillHold() const {
    if (!schema_.keyed() || bucket_ == kPostponedBucket) return true;
    const int32_t level = after_.empty() ? 0 : after_[0]->file.level;
    const Files neighbours = LiveWhere(partition_, bucket_, [&](const DataFile& file) {
      return level > 0 && file.level == level && !inputs_.contains(file.name);
    });
    if (LIMNO_TRY(AnyOverlap(after_, neighbours, schema_.key))) return false;
    if (!rewrite_.files_seen) return true;

    const Files arrived =
        LiveWhere(partition_, bucket_, [&](const DataFile& file) { return !rewrite_.files_seen->contains(file.name); });
    // Rows that are new to the bucket must be its newest.
    if (before_.empty()) return arrived.empty();
    if (schema_.needs_lookup() && LookupIsStale(arrived)) return false;
    return !LIMNO_TRY(MissedOlderRows(arrived));
  }

 private:
  // An overwrite or a rollback can also take away the rows that were looked up, and bring no others.
  bool LookupIsStale(const Files& arrived) const {
    const Files live = LiveWhere(partition_, bucket_, [](const DataFile&) { return true; });
    return std::ranges::any_of(arrived, [](const File& entry) { return entry->file.level > 0; }) ||
           !std::ranges::includes(NamesOf(live), *rewrite_.files_seen);
  }

  // A file that arrived since may have rows that belong under dropped retractions, or between rows that were combined.
  Result<bool> MissedOlderRows(const Files& arrived) const {
    const bool retracts = std::ranges::any_of(before_, &DataFile::may_retract, &ManifestEntry::file);
    if (retracts && !schema_.sequence_fields.empty()) return AnyOverlap(before_, arrived, schema_.key);
    if (!retracts && !schema_.needs_lookup() && schema_.options.merge_engine == MergeEngine::kDeduplicate &&
        schema_.options.changelog_producer != ChangelogProducer::kFullCompaction)
      return false;
    for (const File& late : arrived) {
      const Files newer(std::from_range, before_ | std::views::filter([&](const File& entry) {
                                           return entry->file.max_sequence >= late->file.min_sequence;
                                         }));
      if (LIMNO_TRY(AnyOverlap(newer, Files{late}, schema_.key))) return true;
    }
    return false;
  }

  const Rewrite& rewrite_;
  const TableSchema& schema_;
  const Partition& partition_;
  int32_t bucket_;
  Files before_;
  Files after_;
  Names inputs_;
};

}  // namespace

Result<bool> Apply(const Rewrite& rewrite, SnapshotFiles& files) {
  const Partition* partition = LIMNO_TRY(files.Find(rewrite.partition));
  std::set<int32_t> buckets;
  for (const Files* entries : {&rewrite.before, &rewrite.after})
    buckets.insert_range(*entries | std::views::transform(&ManifestEntry::bucket));
  for (const auto* indexes : {&rewrite.vectors_before, &rewrite.vectors_after})
    buckets.insert_range(*indexes | std::views::transform(&IndexEntry::bucket));
  // Postponed rows could have gone to any bucket.
  if (buckets.contains(kPostponedBucket)) buckets.insert_range(partition->buckets | std::views::keys);
  std::vector<IndexEntry> replaced;
  for (const int32_t bucket : buckets) {
    const BucketCheck check(rewrite, files.store().schema(), *partition, bucket);
    if (!LIMNO_TRY(check.KeysStillHold())) return false;
    // Rows that only join a bucket leave its vectors alone.
    const bool only_adds = InBucket(rewrite.before, bucket).empty() &&
                           NamesOf(rewrite.vectors_before, bucket).empty() &&
                           NamesOf(rewrite.vectors_after, bucket).empty();
    if (only_adds) continue;
    const std::optional<std::vector<IndexEntry>> vectors = check.ReplacedVectors();
    if (!vectors) return false;
    replaced.append_range(*vectors);
  }
  if (!rewrite.before.empty() && !files.Remove(rewrite.before)) return false;
  for (const File& file : rewrite.after) files.Add(file);
  files.AddChangelog(rewrite.changelog);
  if (!std::ranges::equal(replaced, rewrite.vectors_after, {}, &IndexEntry::name, &IndexEntry::name))
    files.SwapIndexes(replaced, rewrite.vectors_after);
  return true;
}

}  // namespace limno::paimon
