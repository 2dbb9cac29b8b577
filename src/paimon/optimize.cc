#include "paimon/optimize.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/features.h"
#include "paimon/write/commit.h"
#include "paimon/write/compaction.h"

namespace limno::paimon {
namespace {

constexpr int kRounds = 3;

using BucketId = std::pair<std::string, int32_t>;

Result<std::vector<Compaction>> PlanAll(SnapshotFiles& files, bool full) {
  std::vector<Compaction> compactions;
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    for (const int32_t bucket : partition->buckets | std::views::keys) {
      auto compaction = LIMNO_TRY(PlanCompaction(files.store().schema(), *partition, bucket, full));
      if (compaction) compactions.push_back(*std::move(compaction));
    }
  }
  return compactions;
}

void Count(const Rewrite& rewrite, OptimizeResult& result) {
  result.files_before += std::ssize(rewrite.before);
  result.files_after += std::ssize(rewrite.after);
  result.bytes_before += TotalBytes(rewrite.before);
  result.bytes_after += TotalBytes(rewrite.after);
}

}  // namespace

Result<TableInfo> Inspect(const Store& store) {
  TableInfo info;
  if (store.snapshot() != nullptr) info.snapshot = store.snapshot()->info();
  SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    ++info.partitions;
    info.delete_files += std::ranges::count_if(partition->indexes, [](const IndexEntry& index) {
      return index.deletion_ranges && !index.deletion_ranges->empty();
    });
    for (const Files& bucket : partition->buckets | std::views::values) {
      ++info.buckets;
      info.data_files += std::ssize(bucket);
      info.bytes += TotalBytes(bucket);
      if (store.schema().keyed()) info.sorted_runs = std::max(info.sorted_runs, std::ssize(LevelRuns(bucket)));
    }
  }
  int64_t rewritten = 0;
  for (const Compaction& compaction : LIMNO_TRY(PlanAll(files, true))) {
    for (const Overlap& group : compaction.merges | std::views::join) rewritten += std::ssize(Flatten(group));
  }
  if (info.data_files > 0) info.health = static_cast<int>(100 * (info.data_files - rewritten) / info.data_files);
  return info;
}

Result<OptimizeResult> Optimize(const std::string& root, const OptimizeOptions& options, const Context& context) {
  OptimizeResult result;
  std::set<BucketId> lost;
  for (int round = 0; round < kRounds; ++round) {
    const Store store = LIMNO_TRY(Store::Open(root, context));
    LIMNO_TRY(CheckWritable(store.schema()));
    SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
    std::vector<Compaction> compactions = LIMNO_TRY(PlanAll(files, options.full));
    const auto id_of = [](const Compaction& c) { return BucketId(c.partition->row, c.bucket); };
    if (round > 0) std::erase_if(compactions, [&](const Compaction& c) { return !lost.contains(id_of(c)); });
    if (compactions.empty()) return result;

    NewFiles new_files(context);
    const std::vector<Rewrite> rewrites = LIMNO_TRY(RunCompactions(store, compactions, options.progress, new_files));
    const CommittedRewrites committed = LIMNO_TRY(CommitRewrites(root, rewrites, new_files, context));
    if (committed.snapshot_id) result.snapshot_id = committed.snapshot_id;
    lost = {std::from_range, compactions | std::views::transform(id_of)};
    for (const Rewrite* rewrite : committed.rewrites) {
      Count(*rewrite, result);
      lost.erase(id_of(compactions[rewrite - rewrites.data()]));
    }
    if (lost.empty()) return result;
  }
  return Fail(ErrorKind::kConflict, "{} buckets of {} were not compacted, as other commits changed them {} times",
              lost.size(), root, kRounds);
}

}  // namespace limno::paimon
