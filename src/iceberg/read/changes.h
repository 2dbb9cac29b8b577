#pragma once

#include "iceberg/read/live_files.h"

namespace limno::iceberg {

/// Marks the snapshots that optimizing makes, which change no rows.
inline constexpr std::string_view kProducerKey = "snapshot.producer";
inline constexpr std::string_view kOptimizer = "OPTIMIZE";
bool IsOptimizing(const Snapshot& snapshot);

/// Rows of one data file to read.
struct FileRead {
  Entry data;
  FileDeletes deletes;
  /// If set, only the rows that these delete.
  std::optional<FileDeletes> picks;
  /// In a scan of changes: the commit, and whether it deleted the rows.
  int64_t snapshot_id = 0;
  bool removed = false;
  /// Above 0 for the files of a commit among which rows may have been carried over. Those with one number follow each
  /// other, the removed ones first, and are read together.
  int64_t rewrite = 0;
};

/// What the commits after `since`, or else all commits, up to `last` did, oldest first. With `only_appends`, a commit
/// that removed rows is an error.
Result<std::vector<FileRead>> PlanChanges(const Store& store, const Snapshot* last, std::optional<int64_t> since,
                                          bool only_appends, FileFilter& filter);

}  // namespace limno::iceberg
