#include "model/variant/scalar.h"

#include <cmath>

#include "model/cells.h"
#include "model/domain.h"
#include "model/value_text.h"

namespace limno::variant {
namespace {

using enum TypeId;

int ScaleOf(const DataType& type) {
  if (!IsTemporal(type) || type.id == kDate) return type.scale;
  const int64_t ticks = TicksPerSecond(type);
  if (ticks == 1'000) return 3;
  return ticks == 1'000'000 ? 6 : 9;
}

Scaled Rescaled(const Scalar& scalar, int scale) {
  return scalar.scale == scale ? Scaled{scalar.count} : Rescaler::Places(scalar.scale, scale)(scalar.count);
}

bool IsFloating(const Scalar& scalar) { return scalar.kind == kFloat || scalar.kind == kDouble; }

Result<Column> ToCounts(const Recast& recast, std::span<const Scalar> scalars) {
  const Domain domain(recast.type);
  const TypeId kind = KindOf(recast.type);
  const int scale = ScaleOf(recast.type);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    const Scalar& scalar = scalars[row];
    Scaled count;
    if (scalar.kind == kind) {
      count = Rescaled(scalar, scale);
    } else if (kind == kDecimal && IsFloating(scalar) && std::isfinite(scalar.real)) {
      count = scalar.kind == kFloat ? ScaleReal(static_cast<float>(scalar.real), scale) : ScaleReal(scalar.real, scale);
    } else if (scalar.kind != kVarChar || !IsTemporal(recast.type) || Trim(scalar.bytes).empty() ||
               domain.Scan(Trim(scalar.bytes), count) != Flaw::kNone) {
      return Flaw::kAbsent;
    }
    out = count.floor;
    return domain.Check(count) == Flaw::kNone ? Flaw::kNone : Flaw::kAbsent;
  });
}

Result<Column> ToReals(const Recast& recast, std::span<const Scalar> scalars) {
  return recast.ToReals([&]<typename Real>(int64_t row, Real& out) {
    const Scalar& scalar = scalars[row];
    if (scalar.kind != kDecimal && !IsFloating(scalar)) return Flaw::kAbsent;
    out = IsFloating(scalar) ? static_cast<Real>(scalar.real) : NearestReal<Real>(scalar.count, scalar.scale);
    return std::isinf(out) && !std::isinf(scalar.real) ? Flaw::kAbsent : Flaw::kNone;
  });
}

Result<Column> ToStrings(const Recast& recast, std::span<const Scalar> scalars) {
  const TypeId kind = KindOf(recast.type);
  return recast.ToStrings([&](int64_t row, std::string& out) {
    const Scalar& scalar = scalars[row];
    if (scalar.kind == kind && CheckBytes(scalar.bytes, recast.type) == Flaw::kNone) {
      out = scalar.bytes;
    } else if (scalar.kind != kVarChar || kind != kUuid || ScanUuid(scalar.bytes, out) != Flaw::kNone) {
      out.clear();
      return Flaw::kAbsent;
    }
    return Flaw::kNone;
  });
}

}  // namespace

TypeId KindOf(const DataType& type) {
  if (IsInteger(type)) return kDecimal;
  if (type.id == kChar) return kVarChar;
  return type.id == kBinary ? kVarBinary : type.id;
}

Scalar ScalarAt(const arrow::ArrayData& column, const DataType& type, int64_t row) {
  Scalar scalar{.kind = KindOf(type), .scale = ScaleOf(type)};
  if (IsVariableWidth(type)) {
    scalar.bytes = Strings(column)[row];
  } else if (IsReal(type)) {
    scalar.real = Reals(column)[row];
  } else {
    scalar.count = Counts(column)[row];
  }
  return scalar;
}

bool FitsExactly(const Scalar& scalar, const DataType& type) {
  if (scalar.kind != KindOf(type)) return false;
  if (IsVariableWidth(type)) return CheckBytes(scalar.bytes, type) == Flaw::kNone;
  return IsReal(type) || Domain(type).Check(Rescaled(scalar, ScaleOf(type))) == Flaw::kNone;
}

Result<Column> ColumnOfScalars(std::span<const Scalar> scalars, const DataType& type, const Context& context) {
  const arrow::ArrayData without_nulls(arrow::boolean(), std::ssize(scalars), /*null_count=*/0);
  const Recast recast{without_nulls, type, nullptr, context};
  if (IsVariableWidth(type)) return ToStrings(recast, scalars);
  return IsReal(type) ? ToReals(recast, scalars) : ToCounts(recast, scalars);
}

}  // namespace limno::variant
