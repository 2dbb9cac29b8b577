#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace limno {

struct OptimizeOptions {
  enum class Curve { kZOrder, kHilbert };

  /// Does not wait for the table's triggers, and leaves nothing for a scan to merge: one sorted run in each bucket, and
  /// no delete files.
  bool full = false;
  /// Rewrites all files, ordering their rows along a curve through these columns.
  std::vector<std::string> cluster_by;
  Curve curve = Curve::kZOrder;
  /// Afterwards, rewrites the manifests into few, ordered by partition.
  bool rewrite_manifests = false;
  /// Only reports the tasks.
  bool dry_run = false;
  /// Reads what was written and compares it with the input, before committing.
  bool verify = false;
  /// Called from any thread, one call at a time, with rows done and rows in all.
  std::function<void(int64_t done, int64_t total)> progress;
};

/// The work on one partition or bucket.
struct OptimizeTask {
  /// Empty for an unpartitioned table.
  std::string place;
  /// "minor", "major" or "full".
  std::string kind;
  std::string reason;
  int64_t files = 0;
  int64_t bytes = 0;
};

struct OptimizeResult {
  std::optional<int64_t> snapshot_id;
  int64_t files_before = 0;
  int64_t files_after = 0;
  int64_t bytes_before = 0;
  int64_t bytes_after = 0;
  /// What was committed or, in a dry run, would be done.
  std::vector<OptimizeTask> tasks;
};

/// What is not set here comes from the table's options. Snapshots that a tag or a branch needs are always kept.
struct ExpireOptions {
  /// At least this many of each branch's latest snapshots stay.
  std::optional<int64_t> keep_last;
  /// A snapshot goes only once it has not been the latest for this long.
  std::optional<int64_t> older_than_millis;
  bool dry_run = false;
};

struct CleanOptions {
  /// Younger files may belong to a commit that is still to come.
  int64_t older_than_millis = int64_t{3} * 24 * 60 * 60 * 1000;
  bool dry_run = false;
};

/// What was removed or, in a dry run, would be.
struct CleanResult {
  std::vector<int64_t> snapshot_ids;
  std::vector<std::string> files;
  /// Rows that the table's data expiry dropped.
  int64_t rows = 0;
  /// The partitions that it dropped.
  std::vector<std::string> partitions;
};

}  // namespace limno
