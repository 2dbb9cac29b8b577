#include "model/domain.h"

#include "model/characters.h"
#include "model/schema.h"
#include "model/time_text.h"

namespace limno {
namespace {

using enum TypeId;

Flaw ScanBoolean(std::string_view text, Scaled& out) {
  const auto is = [&](auto... words) { return (SameLetters(text, words) || ...); };
  out = {is("true", "t", "1", "yes", "y")};
  return out.floor == 1 || is("false", "f", "0", "no", "n") ? Flaw::kNone : Flaw::kMalformed;
}

}  // namespace

bool IsInteger(const DataType& type) { return type.id >= kTinyInt && type.id <= kBigInt; }
bool IsReal(const DataType& type) { return type.id == kFloat || type.id == kDouble; }
bool IsNumber(const DataType& type) { return type.id >= kTinyInt && type.id <= kDecimal; }
bool IsTemporal(const DataType& type) { return type.id >= kDate && type.id <= kTimestampTz; }

Domain::Domain(const DataType& type) : id(type.id), scale(type.scale) {
  const auto set_bits = [&](int bits) {
    min = -(Int128{1} << (bits - 1));
    max = -min - 1;
  };
  if (IsInteger(type)) {
    set_bits(8 << (static_cast<int>(id) - static_cast<int>(kTinyInt)));
  } else if (id == kDecimal) {
    max = PowerOfTen(type.precision) - 1;
    min = -max;
  } else if (id == kDate) {
    set_bits(32);
    unit = kNanosPerDay;
  } else if (IsTemporal(type)) {
    unit = kNanosPerSecond / TicksPerSecond(type);
    step = std::max<int64_t>(static_cast<int64_t>(PowerOfTen(9 - type.precision)) / unit, 1);
    max = kSecondsPerDay * TicksPerSecond(type) - 1;
    if (id != kTime) set_bits(64);
  }
}

Flaw Domain::Scan(std::string_view text, Scaled& out) const {
  if (id == kBoolean) return ScanBoolean(text, out);
  if (id < kDate) return ScanNumber(text, scale, out);
  Moment moment;
  if (const Flaw flaw = id == kTime ? ScanTime(text, moment) : ScanTimestamp(text, moment); flaw != Flaw::kNone) {
    return flaw;
  }
  if (id != kTimestampTz && moment.zone.value_or(0) != 0) return Flaw::kHasZone;
  bool between = moment.finer_than_nanos;
  if (id == kDate) {
    out.floor = FloorDivide(moment.seconds, kSecondsPerDay);
    between |= moment.nanos != 0 || moment.seconds % kSecondsPerDay != 0;
  } else {
    const auto nanos = static_cast<int32_t>(unit);
    out.floor = Int128{moment.seconds} * (static_cast<int32_t>(kNanosPerSecond) / nanos) + moment.nanos / nanos;
    between |= moment.nanos % nanos != 0;
  }
  // Times are never rounded to the nearest unit, so any rest will do.
  out.rest = between ? Scaled::Rest::kBelowHalf : Scaled::Rest::kNone;
  return Flaw::kNone;
}

}  // namespace limno
