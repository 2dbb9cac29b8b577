#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "limno/arrow.h"
#include "limno/context.h"
#include "limno/scan.h"
#include "limno/types.h"
#include "limno/writer.h"

namespace limno {

struct TableDefinition {
  Schema schema;
  /// These columns become NOT NULL. Empty makes an append table.
  std::vector<std::string> primary_key;
  std::vector<std::string> partition_by;
  std::map<std::string, std::string> options;
  std::string format = "paimon";
};

struct SnapshotInfo {
  int64_t id = 0;
  int64_t time_millis = 0;
  /// APPEND, COMPACT, OVERWRITE or ANALYZE.
  std::string kind;
  int64_t stored_rows = 0;
};

struct TableInfo {
  std::optional<SnapshotInfo> snapshot;
  int64_t partitions = 0;
  int64_t buckets = 0;
  int64_t data_files = 0;
  int64_t delete_files = 0;
  int64_t bytes = 0;
  /// The most sorted runs that one bucket has. 0 for an append table.
  int64_t sorted_runs = 0;
  /// The percentage of the table's files that a full compaction would leave alone.
  int health = 100;
};

struct CommitResult {
  /// The last snapshot made. Empty if there was nothing to commit.
  std::optional<int64_t> snapshot_id;
};

struct OptimizeOptions {
  /// Leaves one sorted run in each bucket, or merges all small files of an append table. Without it, only buckets
  /// past the table's compaction triggers are compacted.
  bool full = false;
  /// Called from any thread, one call at a time, with rows done and rows in all.
  std::function<void(int64_t done, int64_t total)> progress;
};

struct OptimizeResult {
  std::optional<int64_t> snapshot_id;
  int64_t files_before = 0;
  int64_t files_after = 0;
  int64_t bytes_before = 0;
  int64_t bytes_after = 0;
};

class TableFormat;

/// A handle to a table. Each call sees the newest commit and schema. Copies are cheap, and all calls are thread-safe.
/// Streams and writers stay valid after the handle is gone.
class Table {
 public:
  static Result<Table> Create(const std::string& location, const TableDefinition& definition,
                              const Context& context = {});
  static Result<Table> Open(const std::string& location, const Context& context = {});

  const std::string& location() const;
  Result<TableDefinition> Definition() const;
  Result<TableInfo> Info() const;
  /// The snapshots that can still be read, oldest first.
  Result<std::vector<SnapshotInfo>> History() const;

  /// Finds the files that may hold matching rows.
  Result<ScanPlan> Plan(const ScanOptions& options = {}) const;
  /// Reads exactly the matching rows of the plan's splits, in parallel. The caller releases the stream.
  Result<ArrowArrayStream> Read(const ScanPlan& plan) const;
  /// `Plan`, then `Read`.
  Result<ArrowArrayStream> Scan(const ScanOptions& options = {}) const;
  /// The number of rows that `Scan` would return. Reads no more than keys and the filter's columns.
  Result<int64_t> Count(const ScanOptions& options = {}) const;

  Result<std::unique_ptr<Writer>> NewWriter(const WriteOptions& options = {}) const;
  /// Makes the rows of all messages visible at once and durably. Where writers share a key, the later message wins,
  /// and so does the later commit. Takes over the messages' files: on any error but `kCommitUnknown` it removes them.
  Result<CommitResult> Commit(const CommitMessages& messages) const;
  /// Removes the files of messages that were never passed to `Commit`.
  Status Abort(const CommitMessages& messages) const;

  /// Compacts the table. Its rows do not change.
  Result<OptimizeResult> Optimize(const OptimizeOptions& options = {}) const;

 private:
  explicit Table(std::shared_ptr<TableFormat> format) : format_(std::move(format)) {}

  std::shared_ptr<TableFormat> format_;
};

}  // namespace limno
