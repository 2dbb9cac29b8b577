#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

using Int128 = __int128;

/// One value of a type that is not nested, for metadata and filters; data paths use columns.
///
/// It is null; an `int64_t` as Arrow stores a boolean, integer, date, time or timestamp; a `double` for both float
/// types; an unscaled decimal; or the bytes of a string or binary.
using Value = std::variant<std::monostate, int64_t, double, Int128, std::string>;

inline bool IsNull(const Value& value) { return value.index() == 0; }

/// The order of keys, for two values of one type: null first, bytes unsigned, -0.0 before 0.0, all NaNs equal and last.
std::weak_ordering Compare(const Value& a, const Value& b);

Value ValueAt(const arrow::ArrayData& column, int64_t row);

/// A column that holds `value` in each of `rows` rows. A null may be of a nested type too.
Result<Column> Repeat(const Value& value, const DataType& type, int64_t rows, const Context& context);

}  // namespace limno
