#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/alter.h"
#include "limno/arrow.h"
#include "limno/context.h"
#include "limno/maintenance.h"
#include "limno/scan.h"
#include "limno/types.h"
#include "limno/writer.h"

namespace limno {

struct TableDefinition {
  Schema schema;
  /// These columns become NOT NULL. Empty makes an append table.
  std::vector<std::string> primary_key;
  /// Columns. Iceberg also takes `year(c)`, `month(c)`, `day(c)`, `hour(c)`, `bucket(16, c)` and `truncate(4, c)`.
  std::vector<std::string> partition_by;
  std::map<std::string, std::string> options;
  /// "paimon" or "iceberg".
  std::string format = "paimon";
  /// Iceberg: the order of rows in a file. Each is a column or a transform, then perhaps `DESC` and `NULLS LAST`.
  std::vector<std::string> sort_by;
};

struct SnapshotInfo {
  int64_t id = 0;
  int64_t time_millis = 0;
  /// APPEND, COMPACT, OVERWRITE, DELETE or ANALYZE.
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
  /// From 0 to 100, at which optimizing has nothing to gain.
  int health = 100;
  /// What lowers it, the worst first.
  std::vector<std::string> health_reasons;
};

struct CommitResult {
  /// The last snapshot made. Empty if there was nothing to commit.
  std::optional<int64_t> snapshot_id;
  /// Its user had committed that identifier before.
  bool repeated = false;
};

/// Sets a column to a constant.
struct Assignment {
  std::string column;
  Literal value;
};

struct ChangeResult {
  /// Empty if no row matched.
  std::optional<int64_t> snapshot_id;
  int64_t rows = 0;
};

struct OpenOptions {
  /// Reads an Iceberg table that was copied away from its recorded location. It cannot be changed.
  bool relocate = false;
  /// Paimon: the branch that all calls work on. Empty is the main one.
  std::string branch;
};

class Follower;
struct FollowOptions;
class Router;
class TableFormat;

/// A handle to a table. Each call sees the newest commit and schema. Copies are cheap, and all calls are thread-safe.
/// Streams and writers stay valid after the handle is gone.
class Table {
 public:
  static Result<Table> Create(const std::string& location, const TableDefinition& definition,
                              const Context& context = {});
  /// `location` is a table's directory, or an Iceberg metadata file.
  static Result<Table> Open(const std::string& location, const Context& context = {}, const OpenOptions& options = {});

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
  /// The rows that have these primary keys, as `Scan` would return them. Takes ownership of a struct array of keys and
  /// its schema, also on failure.
  Result<ArrowArrayStream> Lookup(ArrowArray* keys, ArrowSchema* schema, const ScanOptions& options = {}) const;
  /// Reads the table's changes as they are committed. See limno/follower.h.
  Result<std::unique_ptr<Follower>> Follow(const FollowOptions& options) const;

  /// Spreads rows over writers. See limno/router.h.
  Result<std::unique_ptr<Router>> NewRouter(int32_t writer_count) const;
  Result<std::unique_ptr<Writer>> NewWriter(const WriteOptions& options = {}) const;
  /// Makes the rows of all messages visible at once and durably. Where writers share a key, the later message wins,
  /// and so does the later commit. Takes over the messages' files: on any error but `kCommitUnknown` it removes them.
  Result<CommitResult> Commit(const CommitMessages& messages, const CommitOptions& options = {}) const;
  /// Removes the files of messages that were never passed to `Commit`.
  Status Abort(const CommitMessages& messages) const;

  /// For another process. Paimon's are the bytes of Java's `DataSplit` and `ManifestCommittable`, of which older
  /// versions are read too.
  Result<std::string> SerializeSplit(const Split& split) const;
  Result<std::shared_ptr<const Split>> ParseSplit(std::string_view bytes) const;
  Result<std::string> SerializeMessages(const CommitMessages& messages) const;
  Result<CommitMessages> ParseMessages(std::string_view bytes) const;

  /// Each is one commit. If other commits change matching rows meanwhile, the filter is evaluated again.
  Result<ChangeResult> Delete(const Expression& filter) const;
  Result<ChangeResult> Update(const Expression& filter, const std::vector<Assignment>& assignments) const;
  /// Removes all rows in one commit. Earlier snapshots keep them.
  Result<CommitResult> Truncate() const;

  /// Makes all of the changes at once, in order.
  Status Alter(const std::vector<TableChange>& changes) const;
  Result<std::vector<Ref>> Refs() const;
  Status CreateRef(const Ref& ref) const;
  Status DropRef(const std::string& name, Ref::Kind kind) const;
  /// Moves the main branch forward to the head of `branch`.
  Status FastForward(const std::string& branch) const;
  /// Makes an earlier snapshot of the main branch its latest again.
  Status Rollback(int64_t snapshot_id) const;

  /// Compacts the table. Its rows do not change.
  Result<OptimizeResult> Optimize(const OptimizeOptions& options = {}) const;
  /// Paimon: spreads the rows of the matching partitions over this many buckets, as new partitions will be if the
  /// filter is empty.
  Result<CommitResult> Rescale(int32_t buckets, const Expression& partitions = {}) const;
  /// Removes old snapshots and the files that only they need.
  Result<CleanResult> Expire(const ExpireOptions& options = {}) const;
  /// Removes old files in the table's directory that no snapshot refers to.
  Result<CleanResult> Clean(const CleanOptions& options = {}) const;

 private:
  explicit Table(std::shared_ptr<TableFormat> format) : format_(std::move(format)) {}

  std::shared_ptr<TableFormat> format_;
};

}  // namespace limno
