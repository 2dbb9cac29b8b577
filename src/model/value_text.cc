#include "model/value_text.h"

#include <array>
#include <charconv>

#include "base/try.h"
#include "model/convert.h"
#include "model/domain.h"
#include "model/gather.h"
#include "model/schema.h"
#include "model/time_text.h"

namespace limno {
namespace {

using enum TypeId;

constexpr std::string_view kHexPrefix = "\\x";
constexpr std::string_view kHexDigits = "0123456789abcdef";
// The bytes in each part of a UUID's text.
constexpr std::array<size_t, 5> kUuidParts{4, 2, 2, 2, 6};

void AppendHex(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) out.append({kHexDigits[(byte >> 4) & 15], kHexDigits[byte & 15]});
}

void AppendUuid(std::string& out, std::string_view bytes) {
  for (const size_t part : kUuidParts) {
    AppendHex(out, bytes.substr(0, part));
    bytes.remove_prefix(std::min(part, bytes.size()));
    if (!bytes.empty()) out += '-';
  }
}

template <typename Real>
Flaw ReadReal(std::string_view text, Value& out) {
  Real real = 0;
  const Flaw flaw = ScanReal(text, real);
  out = double{real};
  return flaw;
}

Flaw Read(std::string_view text, const DataType& type, Value& out) {
  if (IsText(type)) return CheckBytes(out.emplace<std::string>(text), type);
  if (type.id == kUuid) return ScanUuid(Trim(text), out.emplace<std::string>());
  if (IsVariableWidth(type)) {
    AppendBytes(out.emplace<std::string>(), text);
    return CheckBytes(std::get<std::string>(out), type);
  }
  if (IsReal(type)) return type.id == kFloat ? ReadReal<float>(Trim(text), out) : ReadReal<double>(Trim(text), out);
  const Domain domain(type);
  Scaled count;
  const Flaw flaw = domain.Scan(Trim(text), count);
  out = type.id == kDecimal ? Value(count.floor) : Value(static_cast<int64_t>(count.floor));
  return flaw == Flaw::kNone ? domain.Check(count) : flaw;
}

void AppendTimeOfDay(std::string& out, int64_t ticks, int64_t per_second, int digits) {
  AppendTime(out, FloorModulo(FloorDivide(ticks, per_second), kSecondsPerDay),
             FloorModulo(ticks, per_second) * (kNanosPerSecond / per_second), digits);
}

void AppendTimestamp(std::string& out, int64_t ticks, const DataType& type, char separator, int digits) {
  AppendDate(out, FloorDivide(ticks, TicksPerSecond(type) * kSecondsPerDay));
  AppendTimeOfDay(out += separator, ticks, TicksPerSecond(type), digits);
}

std::string_view Example(const DataType& type) {
  if (IsNested(type)) return "JSON of that shape";
  if (IsTimestamp(type)) return "a timestamp such as 2024-03-01 14:30:00";
  if (type.id == kDate) return "a date such as 2024-03-01";
  if (type.id == kTime) return "a time such as 14:30:00";
  if (type.id == kUuid) return "a UUID such as f79c3e09-677c-4bbd-a479-3f349cb785e7";
  return type.id == kBoolean ? "true or false" : "a number";
}

std::string Fineness(std::string_view text, const DataType& type) {
  if (type.id == kDate) return "a time of day";
  if (IsTemporal(type)) {
    const int digits = type.id == kTime ? std::min(type.precision, 6) : type.precision;
    return digits == 0 ? "a fraction of a second" : "more than " + Counted(digits, "decimal place") + " in its seconds";
  }
  constexpr int kMostPlaces = 400;
  Scaled count;
  for (int places = type.scale + 1; places <= kMostPlaces && !IsReal(type); ++places) {
    if (ScanNumber(text, places, count) == Flaw::kNone && count.exact()) return Counted(places, "decimal place");
  }
  return "too many digits";
}

std::string Range(const DataType& type) {
  if (IsReal(type)) return "";
  const Domain domain(type);
  const auto format = [&](Int128 count) {
    return FormatValue(type.id == kDecimal ? Value(count) : Value(static_cast<int64_t>(count)), type);
  };
  return std::format(", from {} to {}", format(domain.min), format(domain.max));
}

}  // namespace

Result<Value> ParseValue(std::string_view text, const DataType& type) {
  if (IsNested(type)) return Unsupported("a value of type {} cannot be given as text here", ToString(type));
  Value value;
  if (const Flaw flaw = Read(text, type, value); flaw != Flaw::kNone) return Explain(flaw, text, type);
  return value;
}

Result<Column> RepeatText(const std::optional<std::string>& text, const DataType& type, int64_t rows,
                          const Context& context) {
  if (text && IsNested(type)) {
    const Column cell = LIMNO_TRY(Repeat(*text, {.precision = kUnlimitedLength}, 1, context));
    const auto name_row = [](int64_t /*row*/) { return "the default"; };
    return Take(LIMNO_TRY(ConvertColumn(cell, {.type = type}, name_row, context)), std::vector<uint32_t>(rows),
                context);
  }
  return Repeat(text ? LIMNO_TRY(ParseValue(*text, type)) : Value(), type, rows, context);
}

void AppendValue(std::string& out, const Value& value, const DataType& type) {
  if (IsNull(value)) {
    out += "NULL";
  } else if (const auto* real = std::get_if<double>(&value)) {
    type.id == kFloat ? AppendReal(out, static_cast<float>(*real)) : AppendReal(out, *real);
  } else if (const auto* unscaled = std::get_if<Int128>(&value)) {
    AppendDecimal(out, *unscaled, type.scale);
  } else if (IsText(type)) {
    out += std::get<std::string>(value);
  } else if (const auto* bytes = std::get_if<std::string>(&value)) {
    type.id == kUuid ? AppendUuid(out, *bytes) : AppendHex(out += kHexPrefix, *bytes);
  } else if (const int64_t count = std::get<int64_t>(value); type.id == kBoolean) {
    out += count != 0 ? "true" : "false";
  } else if (type.id == kDate) {
    AppendDate(out, count);
  } else if (type.id == kTime) {
    AppendTimeOfDay(out, count, TicksPerSecond(type), 0);
  } else if (IsTimestamp(type)) {
    AppendTimestamp(out, count, type, 'T', 0);
    if (type.id == kTimestampTz) out += 'Z';
  } else {
    AppendDecimal(out, count, 0);
  }
}

void AppendJavaText(std::string& out, const Value& value, const DataType& type) {
  if (IsNull(value)) {
    out += "null";
  } else if (const auto* real = std::get_if<double>(&value)) {
    type.id == kFloat ? AppendJavaReal(out, static_cast<float>(*real)) : AppendJavaReal(out, *real);
  } else if (const auto* bytes = std::get_if<std::string>(&value); bytes != nullptr && type.id != kUuid) {
    out += *bytes;
  } else if (IsTimestamp(type)) {
    AppendTimestamp(out, std::get<int64_t>(value), type, ' ', type.precision);
  } else if (type.id == kTime) {
    // Java cuts the fraction at the precision, and then drops zeros only if nothing was cut off.
    const int64_t ticks = std::get<int64_t>(value);
    const int64_t cut = FloorModulo(ticks, Domain(type).step);
    AppendTimeOfDay(out, ticks - cut, TicksPerSecond(type), cut != 0 ? type.precision : std::min(type.precision, 1));
  } else {
    AppendValue(out, value, type);
  }
}

std::string FormatValue(const Value& value, const DataType& type) {
  std::string text;
  AppendValue(text, value, type);
  return text;
}

std::string JavaText(const Value& value, const DataType& type) {
  std::string text;
  AppendJavaText(text, value, type);
  return text;
}

bool AppendFromHex(std::string& out, std::string_view digits) {
  if (digits.size() % 2 != 0 || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
    return false;
  for (const char* pair = digits.begin(); pair != digits.end(); pair += 2) {
    uint8_t byte = 0;
    std::from_chars(pair, pair + 2, byte, 16);
    out += static_cast<char>(byte);
  }
  return true;
}

void AppendBytes(std::string& out, std::string_view text) {
  if (!text.starts_with(kHexPrefix) || !AppendFromHex(out, text.substr(kHexPrefix.size()))) out += text;
}

Flaw ScanUuid(std::string_view text, std::string& out) {
  const bool dashes = text.size() == (2 * kUuidBytes) + kUuidParts.size() - 1;
  if (!dashes && std::ssize(text) != int64_t{2} * kUuidBytes) return Flaw::kMalformed;
  for (const size_t part : kUuidParts) {
    if (!AppendFromHex(out, text.substr(0, 2 * part))) return Flaw::kMalformed;
    text.remove_prefix(2 * part);
    if (!dashes || text.empty()) continue;
    if (text[0] != '-') return Flaw::kMalformed;
    text.remove_prefix(1);
  }
  return Flaw::kNone;
}

Flaw CheckBytes(std::string_view bytes, const DataType& type) {
  if (type.id == kUuid) return bytes.size() == kUuidBytes ? Flaw::kNone : Flaw::kMalformed;
  if (IsText(type) && !IsUtf8(bytes)) return Flaw::kNotUtf8;
  const bool fits = std::ssize(bytes) <= type.precision || (IsText(type) && CountCharacters(bytes) <= type.precision);
  return fits ? Flaw::kNone : Flaw::kTooLong;
}

Error Explain(Flaw flaw, std::string_view text, const DataType& type) {
  DataType nullable = type;
  nullable.nullable = true;
  const auto say = [&](std::string_view problem, std::string_view after = "") {
    return Invalid("\"{}\" {}, but the column is {}{}", Excerpt(text), problem, ToString(nullable), after);
  };
  switch (flaw) {
    case Flaw::kAmbiguous:
      return Invalid("\"{}\" is ambiguous: {}", Excerpt(text),
                     IsTemporal(type) ? "the day or the month may come first; write dates as YYYY-MM-DD"
                                      : "the comma may set off thousands or decimals; drop it, or write a point");
    case Flaw::kTooFine:
      return say("has " + Fineness(Trim(text), type));
    case Flaw::kOutOfRange:
      return say("is out of range", Range(type));
    case Flaw::kHasZone:
      return say("has a time zone", "; drop the zone, or use TIMESTAMP WITH LOCAL TIME ZONE");
    case Flaw::kTooLong:
      return say(IsText(type) ? "has " + Counted(CountCharacters(text), "character") : "is too long");
    case Flaw::kNotUtf8:
      return say("is not UTF-8", "; save the text as UTF-8, or use BYTES");
    default:
      return say(std::format("is not {}", Example(type)));
  }
}

}  // namespace limno
