#pragma once

#include <optional>

#include "paimon/read/sections.h"
#include "paimon/write/message.h"
#include "table/clustering.h"
#include "table/rewriter.h"

namespace limno::paimon {

/// What to do to one bucket.
struct Compaction {
  const Partition* partition = nullptr;
  int32_t bucket = 0;
  int32_t level = 0;
  /// Only if no row is left for a retraction to hide.
  bool drops_retractions = false;
  /// Each is read in order and written as new files.
  std::vector<std::vector<Overlap>> merges;
  /// Files that only change their level.
  Files moves;
  /// Inputs below this level bring changes: their keys are looked up in the bucket's files from this level on.
  int32_t settled_level = 0;
  bool writes_changelog = false;
  /// The rows that have not expired.
  Predicate kept;
  /// For an append table.
  Clustering clustering;
};

/// Empty if the bucket needs nothing. With a primary key this is Paimon's universal strategy; otherwise small files are
/// merged. `full` does not wait for the table's triggers, and leaves one sorted run and no deletion vector.
Result<std::optional<Compaction>> PlanCompaction(const Store& store, const Partition& partition, int32_t bucket,
                                                 bool full);

/// Fails, naming the option, if those about changelogs, deletion vectors, clustering or record expiry do not fit.
Status CheckCompactionOptions(const TableSchema& schema);

/// Whether none of the files has changes that a compaction has yet to put in the changelog.
bool ChangesAreLogged(const TableSchema& schema, const Files& files);

/// Rewrites all of an append table's bucket.
Result<Compaction> PlanClustering(const TableSchema& schema, const Partition& partition, int32_t bucket,
                                  Clustering clustering);

/// A bucket's sorted runs as Paimon counts them, newest first: each file of level 0, then each other level.
std::vector<Files> LevelRuns(Files files);

Result<std::vector<Rewrite>> RunCompactions(const Store& store, std::span<const Compaction> compactions,
                                            const RewriteSettings& settings, NewFiles& new_files);

/// By partition.
using WrittenBuckets = std::map<std::string, std::set<int32_t>>;
WrittenBuckets BucketsOf(std::span<const Increment> increments);

/// Plans and runs what a writer owes to buckets that it has written. `settles` moves the rows of an overwrite to the
/// top level, with no changelog.
Result<std::vector<Rewrite>> CompactWritten(SnapshotFiles& files, const WrittenBuckets& buckets, bool settles,
                                            NewFiles& new_files);

}  // namespace limno::paimon
