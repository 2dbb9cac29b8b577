#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// The columns of `wanted`, from a batch of `fields`.
std::vector<Column> ColumnsOf(const Batch& rows, Fields fields, Fields wanted);

/// Numbers partitions from 0, as they turn up. For one thread at a time.
class PartitionNumbers {
 public:
  /// The schema outlives it.
  PartitionNumbers(const TableSchema& schema, Context context) : schema_(schema), context_(std::move(context)) {}
  PartitionNumbers(const PartitionNumbers&) = delete;
  PartitionNumbers& operator=(const PartitionNumbers&) = delete;

  /// One for each row, or one for all. `rows` is not empty, and has the partition columns among its `fields`.
  Result<std::vector<uint32_t>> Of(const Batch& rows, Fields fields);
  uint32_t Of(const std::string& stored_row);

  size_t size() const { return rows_.size(); }
  /// As manifests store it.
  const std::string& row(size_t number) const { return rows_[number]; }

 private:
  uint32_t OfEncoded(std::string_view row);

  const TableSchema& schema_;
  Context context_;
  std::deque<std::string> rows_;
  std::unordered_map<std::string_view, uint32_t> numbers_;
};

/// A stored row without the field count before it.
inline std::string_view BareRow(std::string_view stored) { return stored.substr(sizeof(uint32_t)); }

/// Calls `Status visit(number, begin, end)` for each stretch of rows that share a partition number.
Status ForEachStretch(std::span<const uint32_t> numbers, size_t rows, auto visit) {
  if (numbers.size() == 1) return visit(numbers[0], size_t{0}, rows);
  for (size_t begin = 0, end = 0; begin < rows; begin = end) {
    while (end < rows && numbers[end] == numbers[begin]) ++end;
    LIMNO_TRY(visit(numbers[begin], begin, end));
  }
  return {};
}

}  // namespace limno::paimon
