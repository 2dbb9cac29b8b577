#include "model/convert_values.h"

#include <cmath>

#include "model/cells.h"
#include "model/domain.h"
#include "model/time_text.h"
#include "model/value_text.h"

namespace limno {
namespace {

using enum TypeId;

/// The type of a user's column, whose unit may be one that no column type has.
struct Source {
  explicit Source(const arrow::DataType& arrow_type) : type(*FromArrow(arrow_type)) {
    const auto nanos = [](arrow::TimeUnit::type unit) { return static_cast<int64_t>(PowerOfTen(9 - 3 * unit)); };
    if (type.id == kDate) unit = arrow_type.id() == arrow::Type::DATE64 ? nanos(arrow::TimeUnit::MILLI) : kNanosPerDay;
    if (type.id == kTime) unit = nanos(static_cast<const arrow::TimeType&>(arrow_type).unit());
    if (!IsTimestamp(type)) return;
    const auto& timestamp = static_cast<const arrow::TimestampType&>(arrow_type);
    unit = nanos(timestamp.unit());
    const std::string& zone = timestamp.timezone();
    off_utc = !zone.empty() && !SameLetters(zone, "UTC") && zone != "Etc/UTC" && zone != "+00:00" && zone != "Z";
  }

  DataType type;
  /// As in `Domain`.
  int64_t unit = 1;
  bool off_utc = false;
};

void AppendCell(std::string& out, const arrow::ArrayData& column, int64_t row, const Source& from) {
  if (IsVariableWidth(from.type)) {
    out += Strings(column)[row];
  } else if (from.type.id == kDecimal) {
    AppendDecimal(out, Counts(column)[row], from.type.scale);
  } else if (IsTemporal(from.type)) {
    Int128 nanos = Counts(column)[row] * from.unit;
    if (from.type.id != kTime) {
      const Int128 days = Rescaler(1, kNanosPerDay)(nanos).floor;
      AppendDate(out, static_cast<int64_t>(days));
      nanos -= days * kNanosPerDay;
      if (from.type.id == kDate && nanos == 0) return;
      out += 'T';
    } else if (nanos < 0) {
      out += '-';
      nanos = -nanos;
    }
    AppendTime(out, static_cast<int64_t>(nanos / kNanosPerSecond), static_cast<int64_t>(nanos % kNanosPerSecond), 0);
    if (from.type.id == kTimestampTz) out += 'Z';
  } else {
    AppendValue(out, ValueAt(column, row), from.type);
  }
}

// One pass over all bytes settles the usual case. Cells are UTF-8 if the whole is, and none starts within a character.
bool AllUtf8(const Strings& strings, int64_t rows) {
  const int32_t end = strings.offsets[rows];
  const std::string_view all(strings.bytes + strings.offsets[0], end - strings.offsets[0]);
  const auto at_character = [&](int32_t at) { return at == end || StartsCharacter(strings.bytes[at]); };
  return IsAscii(all) || (IsUtf8(all) && std::all_of(strings.offsets, strings.offsets + rows, at_character));
}

Result<Column> KeepStrings(const Recast& recast) {
  const Strings strings(recast.source);
  const DataType& type = recast.type;
  const bool encoded = !IsText(type) || AllUtf8(strings, recast.source.length);
  if (encoded && type.precision == kUnlimitedLength) return recast.Relabel();
  return recast.RelabelChecked([&](int64_t row) {
    return encoded && std::ssize(strings[row]) <= type.precision ? Flaw::kNone : CheckBytes(strings[row], type);
  });
}

Result<Column> ToUuids(const Recast& recast, const Source& from) {
  const Strings strings(recast.source);
  if (!IsText(from.type))
    return recast.RelabelChecked([&](int64_t row) { return CheckBytes(strings[row], recast.type); });
  return recast.ToStrings([&](int64_t row, std::string& out) {
    std::string_view text = strings[row];
    return TrimToNull(text) ? Flaw::kAbsent : ScanUuid(text, out);
  });
}

Result<Column> FromStrings(const Recast& recast, const Source& from) {
  const Strings strings(recast.source);
  const DataType& type = recast.type;
  if (type.id == kUuid) return ToUuids(recast, from);
  if (IsVariableWidth(type)) {
    if (IsText(type) || !IsText(from.type)) return KeepStrings(recast);
    return recast.ToStrings([&](int64_t row, std::string& out) {
      AppendBytes(out, strings[row]);
      return CheckBytes(out, type);
    });
  }
  if (IsReal(type)) {
    return recast.ToReals([&](int64_t row, auto& out) {
      std::string_view text = strings[row];
      return TrimToNull(text) ? Flaw::kAbsent : ScanReal(text, out);
    });
  }
  const Domain domain(type);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    std::string_view text = strings[row];
    if (TrimToNull(text)) return Flaw::kAbsent;
    Scaled count;
    const Flaw flaw = domain.Scan(text, count);
    out = count.floor;
    return flaw == Flaw::kNone ? domain.Check(count) : flaw;
  });
}

// A whole float stands for its exact value, and any other for its shortest decimal, so that 0.1 is one tenth.
template <typename Real>
Scaled CountOf(Real real, const Rescaler& from_whole, int scale) {
  const bool whole = std::abs(real) < 0x1p127 && real == std::trunc(real);
  return whole ? from_whole(static_cast<Int128>(real)) : ScaleReal(real, scale);
}

Result<Column> FromReals(const Recast& recast, const Source& from) {
  if (from.type.id == recast.type.id) return recast.Relabel();
  const Reals reals(recast.source);
  if (IsReal(recast.type)) {
    std::string shortest;
    return recast.ToReals([&]<typename Real>(int64_t row, Real& out) {
      out = static_cast<Real>(reals[row]);
      if (out == reals[row] || std::isnan(out)) return Flaw::kNone;
      if (std::isinf(out) || out == 0) return Flaw::kOutOfRange;
      shortest.clear();
      AppendReal(shortest, out);
      double named = 0;
      return ScanReal(shortest, named) == Flaw::kNone && named == reals[row] ? Flaw::kNone : Flaw::kTooFine;
    });
  }
  const Domain domain(recast.type);
  const Rescaler rescale = Rescaler::Places(0, domain.scale);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    const double real = reals[row];
    if (!std::isfinite(real)) return std::isnan(real) ? Flaw::kMalformed : Flaw::kOutOfRange;
    const Scaled count = reals.narrow() ? CountOf(static_cast<float>(real), rescale, domain.scale)
                                        : CountOf(real, rescale, domain.scale);
    out = count.floor;
    return domain.Check(count);
  });
}

Result<Column> CountsToReals(const Recast& recast, int scale) {
  const Counts counts(recast.source);
  const Rescaler rescale = Rescaler::Places(0, scale);
  return recast.ToReals([&]<typename Real>(int64_t row, Real& out) {
    out = NearestReal<Real>(counts[row], scale);
    const Scaled named = CountOf(out, rescale, scale);
    return named.exact() && named.floor == counts[row] ? Flaw::kNone : Flaw::kTooFine;
  });
}

Result<Column> FromCounts(const Recast& recast, const Source& from) {
  const DataType& type = recast.type;
  if (IsReal(type)) return CountsToReals(recast, from.type.scale);
  if (from.off_utc && type.id != kTimestampTz) return recast.RelabelChecked([](int64_t) { return Flaw::kHasZone; });
  const Domain domain(type);
  const Counts counts(recast.source);
  if (from.unit == domain.unit && from.type.scale == type.scale &&
      recast.source.type->bit_width() == ToArrow(type)->bit_width()) {
    // Arrow does not enforce the precision of a decimal, nor that a time lies within the day.
    if (type.id != kDecimal && type.id != kTime && domain.step == 1) return recast.Relabel();
    return recast.RelabelChecked([&](int64_t row) { return domain.Check({counts[row]}); });
  }
  const Rescaler rescale =
      IsTemporal(type) ? Rescaler(from.unit, domain.unit) : Rescaler::Places(from.type.scale, type.scale);
  return recast.ToCounts([&](int64_t row, Int128& out) {
    const Scaled count = rescale(counts[row]);
    out = count.floor;
    return domain.Check(count);
  });
}

}  // namespace

bool CanConvertValues(const arrow::DataType& from, const DataType& to) {
  const Result<DataType> source = FromArrow(from);
  if (!source.ok() || IsNested(*source) || IsNested(to)) return false;
  if (IsVariableWidth(*source) || IsText(to)) return true;
  if (IsVariableWidth(to) || IsTemporal(*source) != IsTemporal(to)) return false;
  return (source->id == kTime) == (to.id == kTime);
}

Result<Column> ConvertValues(const arrow::ArrayData& column, const DataType& type, const Locator& locate,
                             const Context& context) {
  const Source from(*column.type);
  const auto blame = [&](int64_t row, Flaw flaw) {
    std::string text;
    AppendCell(text, column, row, from);
    return locate(row, Explain(flaw, text, type));
  };
  const Recast recast{column, type, blame, context};
  if (IsVariableWidth(from.type)) return FromStrings(recast, from);
  if (!IsText(type)) return IsReal(from.type) ? FromReals(recast, from) : FromCounts(recast, from);
  return recast.ToStrings([&](int64_t row, std::string& out) {
    AppendCell(out, column, row, from);
    return std::ssize(out) <= type.precision ? Flaw::kNone : Flaw::kTooLong;
  });
}

}  // namespace limno
