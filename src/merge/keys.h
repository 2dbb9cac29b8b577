#pragma once

#include <span>

#include "model/buffers.h"
#include "model/schema.h"

namespace limno {

enum class Direction { kAscending, kDescending };

/// Turns columns into one whose values sort as their rows do under `Compare`, nulls first in both directions.
/// Where the fields fit in 8 bytes it holds unsigned words, and otherwise byte strings. No field is nested.
Result<Column> NormalizeKeys(Fields fields, std::span<const Column> columns, Direction direction,
                             const Context& context);

/// The values of a column of normalized words.
struct Words {
  explicit Words(const arrow::ArrayData& column) : values(column.GetValues<uint64_t>(1)) {}
  uint64_t operator[](int64_t row) const { return values[row]; }

  const uint64_t* values;
};

/// Calls `visit` with the `Words` or the `Strings` of a normalized column.
template <typename Visitor>
decltype(auto) VisitKeys(const arrow::ArrayData& keys, Visitor&& visit) {
  return keys.type->id() == arrow::Type::UINT64 ? visit(Words(keys)) : visit(Strings(keys));
}

/// Compares keys that were normalized from the same fields.
inline std::strong_ordering CompareKeys(const arrow::ArrayData& a, int64_t a_row, const arrow::ArrayData& b,
                                        int64_t b_row) {
  return VisitKeys(a, [&]<typename View>(View keys) { return keys[a_row] <=> View(b)[b_row]; });
}

}  // namespace limno
