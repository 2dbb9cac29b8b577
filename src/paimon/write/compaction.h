#pragma once

#include <optional>

#include "paimon/read/sorted_runs.h"
#include "paimon/write/message.h"
#include "table/rewriter.h"

namespace limno::paimon {

/// What to do to one bucket.
struct Compaction {
  const Partition* partition = nullptr;
  int32_t bucket = 0;
  int32_t level = 0;
  /// Only if it has all of the bucket's runs, so that no row is left for a retraction to hide.
  bool drops_retractions = false;
  /// Each is read in order and written as new files.
  std::vector<std::vector<Overlap>> merges;
  /// Files that only change their level.
  Files moves;
};

/// Empty if the bucket needs nothing. With a primary key this is Paimon's universal strategy; otherwise small files are
/// merged. `full` does not wait for the table's triggers, and leaves one sorted run.
Result<std::optional<Compaction>> PlanCompaction(const TableSchema& schema, const Partition& partition, int32_t bucket,
                                                 bool full);

/// A bucket's sorted runs as Paimon counts them, newest first: each file of level 0, then each other level.
std::vector<Files> LevelRuns(Files files);

Result<std::vector<Rewrite>> RunCompactions(const Store& store, std::span<const Compaction> compactions,
                                            const RewriteSettings& settings, NewFiles& new_files);

}  // namespace limno::paimon
