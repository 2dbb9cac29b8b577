#pragma once

#include <span>
#include <string_view>

#include "model/value.h"

namespace limno::variant {

/// JSON's null, which is a value.
inline constexpr TypeId kNull = TypeId::kVariant;

/// One value of a variant, whether it was encoded or shredded. Of an object or an array it has only the kind.
struct Scalar {
  /// `kNull`, or what `KindOf` gives. Objects are `kRow`.
  TypeId kind = kNull;
  /// The decimal places in `count`: of a number, or of the seconds in a time or timestamp.
  int scale = 0;
  Int128 count = 0;
  double real = 0;
  std::string_view bytes;
};

/// The kind of a column's values: all integers are `kDecimal`, text is `kVarChar` and binaries are `kVarBinary`.
TypeId KindOf(const DataType& type);

/// Of a cell that is not null, in a column that is not nested.
Scalar ScalarAt(const arrow::ArrayData& column, const DataType& type, int64_t row);

/// Whether `type` holds the value as it is, so that it can be shredded.
bool FitsExactly(const Scalar& scalar, const DataType& type);

/// A column that is not nested. It is null where a value is of another kind or does not fit, except that any number
/// goes into FLOAT and DOUBLE, a float into an exact type that holds it, and a string into the date, time or UUID that
/// it spells.
Result<Column> ColumnOfScalars(std::span<const Scalar> scalars, const DataType& type, const Context& context);

}  // namespace limno::variant
