#pragma once

#include <memory>
#include <vector>

#include "file/avro/stored_schema.h"

namespace limno::avro {

/// How a stored value becomes one of a column.
enum class Op : uint8_t {
  kSkip,
  kBoolean,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kRescaledTimestamp,
  kFloat,
  kDouble,
  kDecimal,
  kBytes,
  kList,
  kStruct,
};

/// An Arrow buffer that is being filled.
struct Output {
  std::shared_ptr<arrow::ResizableBuffer> buffer;
  uint8_t* data = nullptr;
  int64_t capacity = 0;
};

/// The decoding of one stored value, and the column that it is filling.
struct Step {
  Op op = Op::kSkip;
  /// Which branch of a union with null has the value, or -1 if there is no union.
  int8_t value_branch = -1;
  /// Whether a row is null, not zero, where the row around it is null.
  bool nullable = false;
  /// Of a fixed, or -1 if the length comes first.
  int32_t fixed_size = -1;
  /// Fixed-width values, a byte for each boolean, or offsets.
  Output values;
  Output bytes;
  /// In stored order. A list has one, and so has a map: its entries.
  std::vector<Step> children;
  const StoredType* stored = nullptr;

  Output validity;
  int64_t null_count = 0;
  /// The rows that `values` and `validity` have room for.
  int64_t capacity = 0;

  /// Null for the entries of a map and for the root.
  const DataType* type = nullptr;
  std::shared_ptr<arrow::DataType> arrow_type;
  /// The wanted fields of a struct, and which of its parent's this step fills.
  Fields fields;
  size_t position = 0;
};

/// The step that reads `fields`, which must outlive it, from `record`. Fails if a stored type does not fit its field.
Result<Step> PlanRecord(const StoredType& record, Fields fields);

}  // namespace limno::avro
