#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <arrow/type_fwd.h>

namespace limno {

/// Values of one field, of exactly the Arrow type that `ToArrow` gives for it. Its offset may be above zero.
using Column = std::shared_ptr<arrow::ArrayData>;

/// Columns of equal length. The fields that they stand for travel beside them. There may be rows and no columns.
struct Batch {
  int64_t rows = 0;
  std::vector<Column> columns;
};

/// What a row does to its key. The numbers are Paimon's.
enum class RowKind : int8_t { kInsert = 0, kUpdateBefore = 1, kUpdateAfter = 2, kDelete = 3 };

constexpr bool IsRetraction(int8_t kind) { return (kind & 1) != 0; }

}  // namespace limno
