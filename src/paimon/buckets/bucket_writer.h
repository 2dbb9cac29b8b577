#pragma once

#include <deque>
#include <optional>

#include "paimon/write/data_files.h"
#include "table/write_buffer.h"

namespace limno::paimon {

/// Writes the files of many buckets at once. For one thread at a time.
class BucketWriter {
 public:
  /// Without a rule, rows stay as they came. The store and `new_files` outlive it.
  BucketWriter(const Store& store, std::optional<MergeRule> rule, int sharers, NewFiles& new_files);
  BucketWriter(const BucketWriter&) = delete;
  BucketWriter& operator=(const BucketWriter&) = delete;

  /// Returns its number, counting from 0.
  uint32_t AddDestination(Placement placement);
  /// `rows` has the table's fields, and `kinds` is null if all are inserts. `destinations` has one for each row, or one
  /// for all.
  Status Write(Batch rows, Column kinds, std::span<const uint32_t> destinations);
  Status Finish() { return buffer_.Finish(); }
  /// Once it is finished.
  Result<Files> FilesOf(uint32_t destination) const;

 private:
  struct Output {
    Placement placement;
    std::optional<RollingWriter> writer;
  };

  Result<RowOutput*> Open(uint32_t destination, int64_t block_bytes);

  const Store& store_;
  NewFiles& new_files_;
  /// Files of unsorted rows are opened before all kinds are known.
  bool has_kinds_;
  std::deque<Output> outputs_;
  WriteBuffer buffer_;
};

/// A column of `RowKind::kInsert`.
Result<Column> Inserts(int64_t rows, const Context& context);

}  // namespace limno::paimon
