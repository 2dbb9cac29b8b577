#include <algorithm>

#include "base/try.h"
#include "paimon/read/sections.h"
#include "paimon/write/compaction.h"

namespace limno::paimon {
namespace {

bool IsSmall(const File& entry, const Options& options) {
  return entry->file.bytes < options.target_file_bytes * options.small_file_ratio;
}

int32_t LevelOf(const Files& run) { return run.front()->file.level; }

// Grows a choice of the newest runs for as long as the next one is not much larger than all of them.
size_t GrowBySizeRatio(std::span<const Files> runs, size_t count, const Options& options) {
  double bytes = 0;
  for (const Files& run : runs.first(count)) bytes += TotalBytes(run);
  for (; count < runs.size(); ++count) {
    const bool much_larger = bytes * (100 + options.size_ratio) / 100 < TotalBytes(runs[count]);
    if (much_larger && (count == 1 || LevelOf(runs[count]) > 1)) break;
    bytes += TotalBytes(runs[count]);
  }
  return count;
}

// How many of the newest runs to compact.
size_t PickRuns(std::span<const Files> runs, const Options& options) {
  const auto trigger = static_cast<size_t>(options.compaction_trigger);
  if (runs.size() < std::max<size_t>(trigger, 2)) return 0;
  double newer_bytes = 0;
  for (const Files& run : runs.first(runs.size() - 1)) newer_bytes += TotalBytes(run);
  if (newer_bytes * 100 / options.max_size_amplification > TotalBytes(runs.back())) return runs.size();
  size_t count = GrowBySizeRatio(runs, 1, options);
  if (count == 1 && runs.size() == trigger) return 0;
  if (count == 1) count = GrowBySizeRatio(runs, runs.size() - trigger + 1, options);
  // The output needs a level above 0 and below that of the next run.
  while (count < runs.size() && LevelOf(runs[count]) <= 1) ++count;
  return count;
}

Status PlanSortedMerges(const TableSchema& schema, const Files& files, bool full, Compaction& compaction) {
  const std::vector<Files> runs = LevelRuns(files);
  const size_t count = full ? runs.size() : PickRuns(runs, schema.options);
  const int32_t top = std::max(static_cast<int32_t>(schema.options.levels) - 1, LevelOf(runs.back()));
  compaction.drops_retractions = count == runs.size();
  compaction.level = count == runs.size() ? top : LevelOf(runs[count]) - 1;

  const auto may_move = [&](const Overlap& group) {
    return group.size() == 1 && !(compaction.drops_retractions && group[0][0]->file.may_retract());
  };
  const auto move = [&](const Overlap& group) {
    if (LevelOf(group[0]) != compaction.level) compaction.moves.push_back(group[0][0]);
  };
  std::vector<Overlap> merge;
  const auto end_merge = [&] {
    if (merge.size() == 1 && may_move(merge[0])) {
      move(merge[0]);
    } else if (!merge.empty()) {
      compaction.merges.push_back(std::move(merge));
    }
    merge.clear();
  };
  const Files picked = Flatten({runs.begin(), runs.begin() + static_cast<int64_t>(count)});
  // Files of the top level are left as they are, or a remainder beside a small one would be merged again and again.
  if (count == 1 && LevelOf(runs[0]) == top &&
      std::ranges::none_of(picked, &DataFile::may_retract, &ManifestEntry::file)) {
    return {};
  }
  for (Overlap& group : LIMNO_TRY(FindOverlaps(picked, schema.key))) {
    if (may_move(group) && !IsSmall(group[0][0], schema.options)) {
      end_merge();  // A merge across this file could overlap it.
      move(group);
    } else {
      merge.push_back(std::move(group));
    }
  }
  end_merge();
  return {};
}

Status PlanSmallFileMerges(const TableSchema& schema, const Files& files, bool full, Compaction& compaction) {
  const size_t fewest = full ? 2 : std::max<size_t>(schema.options.min_small_files, 2);
  std::vector<Overlap> merge;
  const auto end_merge = [&] {
    if (merge.size() >= fewest) compaction.merges.push_back(std::move(merge));
    merge.clear();
  };
  for (Overlap& group : LIMNO_TRY(GroupFiles(schema, files))) {
    if (IsSmall(group[0][0], schema.options)) {
      merge.push_back(std::move(group));
    } else if (schema.bucketed()) {
      end_merge();  // Streams rely on the order of a bucket's rows.
    }
  }
  end_merge();
  return {};
}

}  // namespace

std::vector<Files> LevelRuns(Files files) {
  SortNewestFirst(files);
  std::vector<Files> runs;
  for (File& entry : files) {
    if (runs.empty() || entry->file.level == 0 || entry->file.level != LevelOf(runs.back())) runs.emplace_back();
    runs.back().push_back(std::move(entry));
  }
  return runs;
}

Result<std::optional<Compaction>> PlanCompaction(const TableSchema& schema, const Partition& partition, int32_t bucket,
                                                 bool full) {
  Compaction compaction{&partition, bucket};
  const auto plan = schema.keyed() ? PlanSortedMerges : PlanSmallFileMerges;
  LIMNO_TRY(plan(schema, partition.buckets.at(bucket), full, compaction));
  if (compaction.merges.empty() && compaction.moves.empty()) return std::nullopt;
  return compaction;
}

}  // namespace limno::paimon
