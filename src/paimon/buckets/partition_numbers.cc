#include "paimon/buckets/partition_numbers.h"

#include <algorithm>

#include "model/buffers.h"
#include "paimon/metadata/binary_row.h"

namespace limno::paimon {

std::vector<Column> ColumnsOf(const Batch& rows, Fields fields, Fields wanted) {
  std::vector<Column> columns;
  for (const Field& field : wanted) columns.push_back(rows.columns[PositionOf(fields, field.id)]);
  return columns;
}

uint32_t PartitionNumbers::OfEncoded(std::string_view row) {
  if (const auto found = numbers_.find(row); found != numbers_.end()) return found->second;
  const auto number = static_cast<uint32_t>(rows_.size());
  numbers_.emplace(BareRow(rows_.emplace_back(StoredRow(row, schema_.partition.size()))), number);
  return number;
}

uint32_t PartitionNumbers::Of(const std::string& stored_row) { return OfEncoded(BareRow(stored_row)); }

Result<std::vector<uint32_t>> PartitionNumbers::Of(const Batch& rows, Fields fields) {
  const int64_t count = schema_.partition.empty() ? 1 : rows.rows;
  const Column encoded =
      LIMNO_TRY(EncodeRows(schema_.partition, ColumnsOf(rows, fields, schema_.partition), count, context_));
  const Strings partitions(*encoded);
  std::vector<uint32_t> numbers(count);
  for (int64_t row = 0; row < count; ++row) {
    const bool same = row > 0 && partitions[row] == partitions[row - 1];
    numbers[row] = same ? numbers[row - 1] : OfEncoded(partitions[row]);
  }
  if (std::ranges::count(numbers, numbers[0]) == count) numbers.resize(1);
  return numbers;
}

}  // namespace limno::paimon
