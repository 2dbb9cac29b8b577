#pragma once

#include <span>
#include <vector>

#include "model/time_text.h"
#include "paimon/metadata/table_schema.h"

// How a row's bucket key chooses among a fixed number of buckets: `bucket-function.type`.
namespace limno::paimon {

/// Fails if the table's bucket function does not take the types of its bucket key.
Status CheckBucketFunction(const TableSchema& schema);

/// A number for each row, which decides its bucket whatever their count. `columns` are those of `schema.bucket_key`.
Result<std::vector<int64_t>> BucketNumbers(const TableSchema& schema, std::span<const Column> columns, int64_t rows,
                                           const Context& context);

inline int32_t FixedBucket(int64_t number, int32_t count) {
  // Hashes take the cheaper division.
  const auto narrow = static_cast<uint32_t>(number);
  return static_cast<int32_t>(narrow == number ? narrow % static_cast<uint32_t>(count) : FloorModulo(number, count));
}

}  // namespace limno::paimon
