#include "model/widen.h"

#include <algorithm>
#include <array>

#include "model/buffers.h"
#include "model/domain.h"
#include "model/schema.h"
#include "model/value_text.h"

namespace limno {
namespace {

using enum TypeId;

constexpr int kMostDigits = 38;
// Timestamps with more digits reach only from 1677 to 2262.
constexpr int kMostFractionDigits = 6;

bool IsExact(const DataType& type) { return IsInteger(type) || type.id == kDecimal; }

// Before the point.
int DigitsOf(const DataType& exact) {
  constexpr std::array kOfIntegers{3, 5, 10, 19};
  if (exact.id == kDecimal) return exact.precision - exact.scale;
  return kOfIntegers[static_cast<size_t>(exact.id) - static_cast<size_t>(kTinyInt)];
}

}  // namespace

bool IsWidening(const DataType& type, const DataType& wider) {
  if (SameValues(type, wider)) return false;
  if (IsInteger(type) && IsInteger(wider)) return wider.id > type.id;
  if (IsExact(type) && wider.id == kDecimal) {
    return wider.precision <= kMostDigits && wider.scale >= type.scale && DigitsOf(wider) >= DigitsOf(type);
  }
  if (wider.id == kDouble) return type.id == kFloat || (IsInteger(type) && type.id != kBigInt);
  if (IsText(type) || type.id == kBinary || type.id == kVarBinary) {
    return wider.id == (IsText(type) ? kVarChar : kVarBinary) && wider.precision >= type.precision;
  }
  const bool alike = wider.id == type.id || (type.id == kDate && wider.id == kTimestamp);
  return IsTimestamp(wider) && alike && wider.precision >= type.precision && wider.precision <= kMostFractionDigits;
}

std::optional<DataType> WiderType(const DataType& type, const DataType& other) {
  DataType wider{other.id, type.nullable, other.precision, other.scale};
  if (IsExact(type) && IsExact(other) && (type.id == kDecimal || other.id == kDecimal)) {
    const int scale = std::max(type.scale, other.scale);
    wider = {kDecimal, type.nullable, std::max(DigitsOf(type), DigitsOf(other)) + scale, scale};
  }
  if (IsInteger(type) && IsReal(other)) wider.id = kDouble;
  if (IsTimestamp(other)) wider.precision = std::min(other.precision, kMostFractionDigits);
  return IsWidening(type, wider) ? std::optional(wider) : std::nullopt;
}

std::optional<DataType> WiderDecimal(const DataType& decimal, const arrow::ArrayData& text) {
  const Strings cells(text);
  const Validity valid(text);
  int digits = DigitsOf(decimal);
  int scale = decimal.scale;
  for (int64_t row = 0; row < text.length; ++row) {
    std::string_view cell = cells[row];
    if (!valid[row] || TrimToNull(cell)) continue;
    Scaled count;
    while (scale < kMostDigits && ScanNumber(cell, scale, count) == Flaw::kNone && !count.exact()) ++scale;
    while (digits + scale <= kMostDigits && std::max(count.floor, -count.floor) >= PowerOfTen(digits + scale)) ++digits;
  }
  return WiderType(decimal, {.id = kDecimal, .precision = digits + scale, .scale = scale});
}

}  // namespace limno
