#pragma once

#include <string_view>

#include "model/number_text.h"

namespace limno {

bool IsInteger(const DataType& type);
/// FLOAT and DOUBLE.
bool IsReal(const DataType& type);
/// Integers, decimals, FLOAT and DOUBLE.
bool IsNumber(const DataType& type);
/// DATE, TIME and the timestamps.
bool IsTemporal(const DataType& type);

/// The values of a type that is stored as a count of some unit: BOOLEAN, integers, decimals, dates and times.
struct Domain {
  explicit Domain(const DataType& type);

  /// Reads trimmed text. The count may lie between or beyond the type's values.
  Flaw Scan(std::string_view text, Scaled& out) const;

  /// Whether the type holds `count`.
  Flaw Check(const Scaled& count) const {
    if (count.floor < min || count.floor > max) return Flaw::kOutOfRange;
    return count.exact() && (step == 1 || static_cast<int64_t>(count.floor) % step == 0) ? Flaw::kNone : Flaw::kTooFine;
  }

  TypeId id;
  int scale;
  Int128 min = 0;
  Int128 max = 1;
  /// Nanoseconds in the unit of a temporal type.
  int64_t unit = 1;
  /// Units from one value to the next: above 1 if the precision is coarser than the unit.
  int64_t step = 1;
};

}  // namespace limno
