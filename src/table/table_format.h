#pragma once

#include <memory>
#include <span>

#include "limno/follower.h"
#include "limno/router.h"
#include "limno/table.h"
#include "table/read_plan.h"
#include "table/rewriter.h"

namespace limno {

/// Takes rows that have the table's types. Destroying it unfinished removes its files.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual const Schema& schema() const = 0;
  /// `rows` is not empty. `kinds` is a TINYINT column of `RowKind`s, or null for inserts.
  virtual Status Write(Batch rows, Column kinds) = 0;
  virtual Result<CommitMessages> Finish() = 0;
};

/// See `Router`.
class RowRouter {
 public:
  virtual ~RowRouter() = default;
  /// The table's fields that decide a row's route.
  virtual const Schema& schema() const = 0;
  virtual Result<Routes> Route(const Batch& rows) const = 0;
};

/// One table, as its format plans and commits it. See `Table` for the contracts. Thread-safe.
class TableFormat {
 public:
  virtual ~TableFormat() = default;

  virtual const std::string& location() const = 0;
  virtual const Context& context() const = 0;
  virtual Result<TableDefinition> Definition() const = 0;
  /// Without the health.
  virtual Result<TableInfo> Info() const = 0;
  virtual Result<std::vector<SnapshotInfo>> History() const = 0;

  virtual Result<ScanPlan> Plan(const ScanOptions& options) const = 0;
  /// Adds the files of the splits to a plan that has its fields, filter and order.
  virtual Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) const = 0;

  virtual Result<std::unique_ptr<Follower>> Follow(const FollowOptions& options) const = 0;

  virtual Result<std::string> SerializeSplit(const Split& split) const = 0;
  virtual Result<std::shared_ptr<const Split>> ParseSplit(std::string_view bytes) const = 0;
  virtual Result<std::string> SerializeMessages(const CommitMessages& messages) const = 0;
  virtual Result<CommitMessages> ParseMessages(std::string_view bytes) const = 0;

  virtual Result<std::unique_ptr<RowRouter>> NewRouter(int32_t writer_count) const = 0;
  virtual Result<std::unique_ptr<RowWriter>> NewWriter(const WriteOptions& options) const = 0;
  virtual Result<CommitResult> Commit(const CommitMessages& messages, const CommitOptions& options) const = 0;
  virtual Result<CommitResult> Rescale(int32_t buckets, const Expression& partitions) const = 0;
  /// For the latest snapshot, or the one that a task names.
  virtual Result<std::unique_ptr<Rewriter>> NewRewriter(std::optional<int64_t> snapshot_id) const = 0;
  /// Returns the snapshot that it made, if any.
  virtual Result<std::optional<int64_t>> RewriteManifests() const = 0;

  /// Deletes the matching rows if there are no assignments.
  virtual Result<ChangeResult> ChangeRows(const Expression& filter, std::span<const Assignment> assignments) const = 0;
  virtual Status Alter(std::span<const TableChange> changes) const = 0;
  virtual Result<std::vector<Ref>> Refs() const = 0;
  virtual Status CreateRef(const Ref& ref) const = 0;
  virtual Status DropRef(const std::string& name, Ref::Kind kind) const = 0;
  virtual Status FastForward(const std::string& branch) const = 0;
  virtual Status Rollback(int64_t snapshot_id) const = 0;
  virtual Result<CleanResult> Expire(const ExpireOptions& options) const = 0;
  virtual Result<CleanResult> Clean(const CleanOptions& options) const = 0;
  /// See `Catalog`.
  virtual Status MoveTo(const std::string& location) const = 0;
  virtual Status Drop() const = 0;
};

}  // namespace limno
