#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/sections.h"
#include "paimon/write/compaction.h"
#include "paimon/write/lift.h"
#include "paimon/write/record_expiry.h"
#include "paimon/write/vector_files.h"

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

// The output needs a level above 0 and below that of the next run.
size_t MakeRoomForOutput(std::span<const Files> runs, size_t count) {
  while (count < runs.size() && LevelOf(runs[count]) <= 1) ++count;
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
  return MakeRoomForOutput(runs, count);
}

// Limno gives each commit's rows one sequence number, and other writers use more.
bool IsFullCompactionDue(std::span<const Files> runs, int32_t top, const Options& options) {
  const bool for_changelog = options.changelog_producer == ChangelogProducer::kFullCompaction;
  const int64_t commits = std::max<int64_t>(options.full_compaction_commits, for_changelog ? 1 : 0);
  const auto newest = [](const Files& run) {
    return std::ranges::max(run, {}, [](const File& entry) { return entry->file.max_sequence; })->file.max_sequence;
  };
  if (commits == 0 || LevelOf(runs[0]) == top) return false;
  return commits == 1 || newest(runs[0]) - (LevelOf(runs.back()) == top ? newest(runs.back()) : -1) >= commits;
}

size_t PickRuns(std::span<const Files> runs, int32_t top, const TableSchema& schema) {
  if (IsFullCompactionDue(runs, top, schema.options)) return runs.size();
  const size_t count = PickRuns(runs, schema.options);
  const size_t fresh = std::ranges::count(runs, 0, LevelOf);
  if (count > 0 || fresh == 0 || !schema.needs_lookup()) return count;
  return MakeRoomForOutput(runs, GrowBySizeRatio(runs, fresh, schema.options));
}

Status PlanSortedMerges(const Store& store, const Files& files, const DeletionVectors& vectors, bool full,
                        Compaction& compaction) {
  const TableSchema& schema = store.schema();
  const Options& options = schema.options;
  const std::vector<Files> runs = LevelRuns(files);
  const int32_t top = std::max(static_cast<int32_t>(options.levels) - 1, LevelOf(runs.back()));
  const size_t count = full ? runs.size() : PickRuns(runs, top, schema);
  if (count == 0) return {};
  compaction.drops_retractions = count == runs.size() || options.deletion_vectors;
  compaction.level = count == runs.size() ? top : LevelOf(runs[count]) - 1;
  const bool at_top = options.changelog_producer == ChangelogProducer::kFullCompaction && compaction.level == top;
  compaction.settled_level = at_top ? top : static_cast<int32_t>(schema.needs_lookup());
  compaction.writes_changelog = at_top || options.changelog_producer == ChangelogProducer::kLookup;

  const RecordExpiry expiry =
      count == runs.size() ? LIMNO_TRY(RecordExpiryAt(schema, store.context().clock().NowMillis())) : RecordExpiry{};
  compaction.kept = expiry.kept;

  const auto is_final = [&](const DataFile& file) {
    const Result<Match> expired = MatchFile(store, expiry.expired, file, compaction.partition->values);
    if (!expired.ok() || *expired != Match::kNone) return false;
    const bool combines = file.level == 0 && schema.needs_lookup() && !NewRowsWin(schema);
    return !combines && !(compaction.drops_retractions && file.may_retract()) &&
           !(count == runs.size() && vectors.contains(file.name));
  };
  const auto may_move = [&](const Overlap& group) { return group.size() == 1 && is_final(group[0][0]->file); };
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
  if (count == 1 && LevelOf(runs[0]) == top && std::ranges::all_of(picked, is_final, &ManifestEntry::file)) {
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

Result<Clustering> ClusteringOf(const Options& options) {
  Clustering clustering{SplitList(options.clustering_columns)};
  const size_t count = clustering.columns.size();
  const std::string_view automatic = count == 1 ? "order" : (count < 5 ? "zorder" : "hilbert");
  const std::string_view strategy = options.clustering_strategy == "auto" ? automatic : options.clustering_strategy;
  if (strategy == "zorder") clustering.curve = OptimizeOptions::Curve::kZOrder;
  if (strategy == "hilbert") clustering.curve = OptimizeOptions::Curve::kHilbert;
  if (clustering.curve || strategy == "order") return clustering;
  return Unsupported("option clustering.strategy: \"{}\" is none of auto, order, zorder and hilbert", strategy);
}

Status PlanSmallFileMerges(const Store& store, const Files& files, const DeletionVectors& vectors, bool full,
                           Compaction& compaction) {
  const TableSchema& schema = store.schema();
  const Options& options = schema.options;
  if (!schema.bucketed()) compaction.clustering = LIMNO_TRY(ClusteringOf(options));
  // What a writer made is in no order yet.
  const auto is_unclustered = [&](const DataFile& file) {
    return !compaction.clustering.columns.empty() && file.source != 1;
  };
  const auto is_worn = [&](const DataFile& file) {
    const auto found = vectors.find(file.name);
    return found != vectors.end() &&
           (full || found->second.cardinality.value_or(file.rows) > options.deleted_ratio * file.rows);
  };
  const size_t fewest = full ? 2 : std::max<size_t>(options.min_small_files, 2);
  std::vector<Overlap> merge;
  bool needed = false;
  const auto end_merge = [&] {
    if (std::exchange(needed, false) || merge.size() >= fewest) compaction.merges.push_back(std::move(merge));
    merge.clear();
  };
  for (Overlap& group : LIMNO_TRY(GroupFiles(schema, files))) {
    const DataFile& file = group[0][0]->file;
    const bool due = is_worn(file) || (is_unclustered(file) && (full || !IsSmall(group[0][0], options)));
    needed |= due;
    if (due || IsSmall(group[0][0], options)) {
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

Result<std::optional<Compaction>> PlanCompaction(const Store& store, const Partition& partition, int32_t bucket,
                                                 bool full) {
  Compaction compaction{&partition, bucket};
  if (bucket == kPostponedBucket) return std::nullopt;
  const auto plan = store.schema().keyed() ? PlanSortedMerges : PlanSmallFileMerges;
  LIMNO_TRY(
      plan(store, partition.buckets.at(bucket), LIMNO_TRY(VectorsOf(store, partition, bucket)), full, compaction));
  if (compaction.merges.empty() && compaction.moves.empty()) return std::nullopt;
  return compaction;
}

Status CheckCompactionOptions(const TableSchema& schema) {
  const Options& options = schema.options;
  const ChangelogProducer producer = options.changelog_producer;
  const bool first_row = options.merge_engine == MergeEngine::kFirstRow;
  if (producer != ChangelogProducer::kNone && !schema.keyed())
    return Invalid("option changelog-producer needs a primary key");
  if (first_row && options.deletion_vectors) return Invalid("merge-engine=first-row needs no deletion-vectors.enabled");
  if (first_row && producer != ChangelogProducer::kNone && producer != ChangelogProducer::kLookup)
    return Invalid("merge-engine=first-row takes only the changelog-producer none or lookup");
  if (producer == ChangelogProducer::kFullCompaction && schema.needs_lookup())
    return Invalid("changelog-producer=full-compaction goes with neither deletion-vectors.enabled nor force-lookup");
  if (producer == ChangelogProducer::kLookup && options.full_compaction_commits > 0)
    return Invalid("option full-compaction.delta-commits does not go with changelog-producer=lookup");
  const Clustering clustering = LIMNO_TRY(ClusteringOf(options));
  if (!clustering.columns.empty() && schema.keyed())
    return Invalid("option clustering.columns is for tables without a primary key");
  LIMNO_TRY(Naming("option clustering.columns", ClusterFields(clustering.columns, schema.fields)));
  LIMNO_TRY(RecordExpiryAt(schema, 0));
  return {};
}

bool ChangesAreLogged(const TableSchema& schema, const Files& files) {
  const ChangelogProducer producer = schema.options.changelog_producer;
  if (producer != ChangelogProducer::kLookup && producer != ChangelogProducer::kFullCompaction) return true;
  const int64_t logged_level = producer == ChangelogProducer::kLookup ? 1 : schema.options.levels - 1;
  return std::ranges::all_of(files, [&](const File& entry) { return entry->file.level >= logged_level; });
}

Result<Compaction> PlanClustering(const TableSchema& schema, const Partition& partition, int32_t bucket,
                                  Clustering clustering) {
  if (schema.bucketed())
    return Unsupported(
        "a Paimon table with a primary key or buckets cannot be clustered: its rows must keep their order");
  return Compaction{.partition = &partition,
                    .bucket = bucket,
                    .merges = {LIMNO_TRY(GroupFiles(schema, partition.buckets.at(bucket)))},
                    .clustering = std::move(clustering)};
}

}  // namespace limno::paimon
