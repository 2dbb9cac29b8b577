#include "model/java_cast.h"

#include <cmath>
#include <limits>

#include "model/cells.h"
#include "model/domain.h"
#include "model/time_text.h"
#include "model/value_text.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using enum TypeId;

bool HoldsSeconds(const DataType& type) { return type.id == kInt || type.id == kBigInt; }

bool HasCast(const DataType& from, const DataType& to) {
  if (from.id == kUuid || to.id == kUuid) return false;
  if (IsText(from) || IsText(to)) return true;
  if (IsVariableWidth(to)) return IsVariableWidth(from);
  if (to.id == kBoolean) return IsInteger(from);
  if (IsTimestamp(to)) return IsTemporal(from) || HoldsSeconds(from);
  if (IsTimestamp(from)) return IsTemporal(to) || HoldsSeconds(to);
  return IsNumber(to) && (IsNumber(from) || from.id == kBoolean);
}

void AppendCell(std::string& out, const arrow::ArrayData& column, int64_t row, const DataType& type) {
  if (!Validity(column)[row]) {
    out += "null";
  } else if (IsVariableWidth(type)) {
    out += Strings(column)[row];
  } else if (!IsNested(type)) {
    AppendJavaText(out, ValueAt(column, row), type);
  } else if (type.id == kRow) {
    out += '{';
    for (size_t i = 0; i < type.children.size(); ++i) {
      AppendCell(out += i == 0 ? "" : ", ", *column.child_data[i], column.offset + row, type.children[i].type);
    }
    out += '}';
  } else {
    const int32_t* offsets = column.GetValues<int32_t>(1) + row;
    const arrow::ArrayData& elements = *column.child_data[0];
    out += type.id == kArray ? '[' : '{';
    for (int64_t i = offsets[0]; i < offsets[1]; ++i) {
      out += i == offsets[0] ? "" : ", ";
      if (type.id == kArray) {
        AppendCell(out, elements, i, type.children[0].type);
      } else {
        AppendCell(out, *elements.child_data[0], elements.offset + i, type.children[0].type);
        AppendCell(out += " -> ", *elements.child_data[1], elements.offset + i, type.children[1].type);
      }
    }
    out += type.id == kArray ? ']' : '}';
  }
}

void FitLength(std::string& bytes, const DataType& type) {
  bytes.resize(IsText(type) ? FirstCharacters(bytes, type.precision).size()
                            : std::min<size_t>(bytes.size(), type.precision));
  if (type.id == kChar) bytes.append(type.precision - CountCharacters(bytes), ' ');
  if (type.id == kBinary) bytes.resize(type.precision);
}

Result<Column> ToStrings(const Recast& recast, const DataType& from) {
  const DataType& to = recast.type;
  const bool same_encoding = IsText(from) || !IsText(to);
  const bool padded = to.id == kChar || to.id == kBinary;
  const bool roomy = to.precision == kUnlimitedLength || (IsText(from) == IsText(to) && to.precision >= from.precision);
  if (IsVariableWidth(from) && same_encoding && roomy && !padded) return recast.Relabel();
  const bool fitted = same_encoding || !(IsNested(from) || IsVariableWidth(from));
  return recast.ToStrings([&](int64_t row, std::string& out) {
    AppendCell(out, recast.source, row, from);
    if (fitted) FitLength(out, to);
    return fitted || IsUtf8(out) ? Flaw::kNone : Flaw::kNotUtf8;
  });
}

Flaw SetDecimal(const Scaled& count, const Domain& domain, Int128& out) {
  out = count.Nearest();
  return domain.Check({out}) == Flaw::kNone ? Flaw::kNone : Flaw::kAbsent;
}

Flaw SetInRange(Int128 count, const Domain& domain, Int128& out) {
  out = count;
  return count < domain.min || count > domain.max ? Flaw::kOutOfRange : Flaw::kNone;
}

Int128 FloorToStep(Int128 count, int64_t step) { return step == 1 ? count : count - (count % step + step) % step; }

Flaw ParseNumber(std::string_view text, const Domain& domain, Int128& out) {
  Scaled count;
  if (!ScanPlainNumber(text, domain.scale, count)) return Flaw::kMalformed;
  if (domain.id == kDecimal) return SetDecimal(count, domain, out);
  return text.contains('e') || text.contains('E') ? Flaw::kMalformed : SetInRange(count.TowardsZero(), domain, out);
}

Flaw ParseTemporal(std::string_view text, const DataType& type, const Domain& domain, Int128& out) {
  Scaled count;
  if (std::ranges::all_of(text.substr(text.starts_with('-')), IsDigit) && ScanPlainNumber(text, 0, count)) {
    // Bare digits count days, milliseconds, or the unit of a timestamp's precision.
    if (type.id == kTimestampTz || (type.id == kTimestamp && type.precision % 3 != 0)) return Flaw::kMalformed;
    return SetInRange(Rescaler(type.id == kTimestamp ? domain.step : 1, 1)(count.floor).floor, domain, out);
  }
  if (type.id == kTime) {
    Moment moment;
    if (const Flaw flaw = ScanTime(text, moment); flaw != Flaw::kNone) return flaw;
    out = moment.seconds * TicksPerSecond(type) + (moment.nanos + domain.unit / 2) / domain.unit;
    return moment.zone.value_or(0) == 0 ? Flaw::kNone : Flaw::kHasZone;
  }
  const Flaw flaw = domain.Scan(type.id == kDate ? text.substr(0, text.find(' ')) : text, count);
  return flaw == Flaw::kNone ? SetInRange(FloorToStep(count.floor, domain.step), domain, out) : flaw;
}

Result<Column> FromText(const Recast& recast) {
  const Strings strings(recast.source);
  const DataType& to = recast.type;
  if (IsReal(to)) {
    return recast.ToReals([&](int64_t row, auto& out) {
      const Flaw flaw = ScanReal(Trim(strings[row]), out);
      return flaw == Flaw::kOutOfRange ? Flaw::kNone : flaw;
    });
  }
  const Domain domain(to);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    if (IsNumber(to)) return ParseNumber(strings[row], domain, out);
    if (IsTemporal(to)) return ParseTemporal(strings[row], to, domain, out);
    Scaled truth;
    const Flaw flaw = domain.Scan(strings[row], truth);
    out = truth.floor;
    return flaw;
  });
}

Result<Column> FromReals(const Recast& recast) {
  const Reals reals(recast.source);
  if (IsReal(recast.type)) {
    return recast.ToReals([&]<typename Real>(int64_t row, Real& out) {
      out = static_cast<Real>(reals[row]);
      return Flaw::kNone;
    });
  }
  // Java stops at the ends of `int` on its way to a narrower integer, and wraps from there.
  const Domain domain(recast.type.id < kInt ? DataType{.id = kInt} : recast.type);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    const double real = reals[row];
    if (domain.id == kDecimal) {
      return std::isfinite(real) ? SetDecimal(ScaleReal(real, domain.scale), domain, out) : Flaw::kMalformed;
    }
    out = std::isnan(real) ? 0
                           : std::clamp(static_cast<Int128>(std::clamp(real, -0x1p63, 0x1p63)), domain.min, domain.max);
    return Flaw::kNone;
  });
}

Result<Column> BetweenNumbers(const Recast& recast, const DataType& from) {
  const Counts counts(recast.source);
  if (IsReal(recast.type)) {
    const auto divisor = static_cast<double>(PowerOfTen(from.scale));
    return recast.ToReals([&]<typename Real>(int64_t row, Real& out) {
      const auto narrow = static_cast<int64_t>(counts[row]);
      if (from.id != kDecimal) {
        out = static_cast<Real>(narrow);
      } else {
        out = static_cast<Real>(from.precision <= 18 ? static_cast<double>(narrow) / divisor
                                                     : NearestReal<double>(counts[row], from.scale));
      }
      return Flaw::kNone;
    });
  }
  const Domain domain(recast.type);
  const Rescaler rescale = Rescaler::Places(from.scale, domain.scale);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    if (domain.id == kDecimal) return SetDecimal(rescale(counts[row]), domain, out);
    out = from.scale == 0 ? counts[row] : rescale(counts[row]).TowardsZero();
    return Flaw::kNone;
  });
}

// One side is a timestamp. An integer on the other counts seconds.
Result<Column> BetweenTimes(const Recast& recast, const DataType& from) {
  const DataType& to = recast.type;
  const Counts counts(recast.source);
  const Domain domain(to);
  const auto unit = [](const DataType& type) { return IsInteger(type) ? kNanosPerSecond : Domain(type).unit; };
  const Rescaler rescale(unit(from), unit(to));
  const int64_t step = IsTimestamp(from) && from.precision > to.precision ? domain.step : 1;
  return recast.ToCounts([&](int64_t row, Int128& out) {
    out = rescale(counts[row]).floor;
    if (to.id == kTime) out = FloorModulo(static_cast<int64_t>(out), kSecondsPerDay * TicksPerSecond(to));
    return IsTimestamp(to) ? SetInRange(FloorToStep(out, step), domain, out) : Flaw::kNone;
  });
}

}  // namespace

Error NoSuchCast(const DataType& from, const DataType& to) {
  return Unsupported("values stored as {} cannot be read as {}", ToString(from), ToString(to));
}

Result<Column> JavaCast(const arrow::ArrayData& column, const DataType& from, const DataType& to,
                        const Context& context) {
  if (HasVariant(from) || !HasCast(from, to)) return NoSuchCast(from, to);
  const auto blame = [&](int64_t row, Flaw flaw) {
    std::string text;
    AppendCell(text, column, row, from);
    return Invalid("a value stored as {} does not fit the column's new type: {}", ToString(from),
                   Explain(flaw, text, to).message);
  };
  const Recast recast{column, to, blame, context};
  if (IsVariableWidth(to)) return ToStrings(recast, from);
  if (IsText(from)) return FromText(recast);
  if (IsReal(from)) return FromReals(recast);
  return IsTimestamp(from) || IsTimestamp(to) ? BetweenTimes(recast, from) : BetweenNumbers(recast, from);
}

}  // namespace limno
