#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "paimon/write/data_files.h"
#include "paimon/write/hash_index.h"
#include "paimon/write/message.h"
#include "table/write_buffer.h"

namespace limno::paimon {

/// Routes rows to their partitions and buckets, and writes files whose rows are newer than all in `base`.
/// For one thread at a time.
class IncrementWriter {
 public:
  /// Sequence numbers skip `sequence_gap`, which leaves room for commits that come first.
  /// `base` and `new_files` outlive the writer.
  static Result<std::unique_ptr<IncrementWriter>> New(SnapshotFiles& base, NewFiles& new_files,
                                                      const WriteOptions& options, int64_t sequence_gap = 0);
  IncrementWriter(const IncrementWriter&) = delete;
  IncrementWriter& operator=(const IncrementWriter&) = delete;

  /// `rows` has the table's fields. `kinds` is null if all are inserts.
  Status Write(Batch rows, Column kinds);
  Result<std::vector<Increment>> Finish();

 private:
  struct Target {
    /// Holds the partition where its files are of no interest.
    Partition unread;
    const Partition* partition = nullptr;
    int32_t bucket_count = 0;
    std::optional<HashIndex> index;
    std::unordered_map<int32_t, uint32_t> destinations;
  };

  struct Output {
    Placement placement;
    std::optional<RollingWriter> writer;
  };

  IncrementWriter(SnapshotFiles& base, NewFiles& new_files, std::optional<MergeRule> rule, int64_t sequence_gap);

  Result<RowOutput*> Open(uint32_t destination, int64_t block_bytes);
  Result<Target*> TargetOf(std::string_view row);
  /// One for each row, or one for all.
  Result<std::vector<Target*>> TargetsOf(const Batch& rows);
  /// The same.
  Result<std::vector<int32_t>> BucketsOf(const Batch& rows, std::span<Target* const> targets);
  uint32_t DestinationOf(Target& target, int32_t bucket);
  std::vector<Column> ColumnsOf(const Batch& rows, Fields fields) const;

  SnapshotFiles& base_;
  NewFiles& new_files_;
  const TableSchema& schema_;
  const Context& context_;
  int64_t sequence_gap_;
  bool has_kinds_ = false;
  /// By BinaryRow, which `rows_` holds.
  std::unordered_map<std::string_view, Target> targets_;
  std::deque<std::string> rows_;
  std::deque<Output> outputs_;
  WriteBuffer buffer_;
};

}  // namespace limno::paimon
