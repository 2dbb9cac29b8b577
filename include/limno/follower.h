#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "limno/scan.h"

namespace limno {

struct FollowOptions {
  /// As in `ScanOptions`, with `_row_kind` and `_snapshot_id`.
  std::vector<std::string> columns;
  Expression filter;
  std::optional<std::string> branch;
  /// Starts with the rows that the table has, unless there is a checkpoint or the consumer has one.
  bool existing_rows = true;
  /// Continues from an earlier `Follower::checkpoint`.
  std::optional<int64_t> checkpoint;
  /// Paimon: a name under which the table keeps the acknowledged checkpoint, and the snapshots after it.
  std::string consumer;
};

/// Plans a table's changes commit by commit. For one thread at a time.
class Follower {
 public:
  virtual ~Follower() = default;

  /// A plan for `Table::Read`, or nothing if there is no new commit yet. It never waits, and a commit that
  /// has expired is an error. docs/changes.md says what each kind of commit yields.
  virtual Result<std::optional<ScanPlan>> Next() = 0;
  /// Stands for all plans that `Next` has returned. Empty until the existing rows have been planned.
  virtual std::optional<int64_t> checkpoint() const = 0;
  /// Records that the plans up to a checkpoint are done with. Without a consumer it does nothing.
  virtual Status Acknowledge(int64_t checkpoint) = 0;
};

}  // namespace limno
