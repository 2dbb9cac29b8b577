#include "model/infer.h"

#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

#include "model/buffers.h"
#include "model/number_text.h"
#include "model/time_text.h"
#include "model/value_text.h"

namespace limno {
namespace {

using enum TypeId;

struct Candidate {
  TypeId id;
  int32_t precision = 0;
};

// In order of preference. A set of them has a bit for each.
constexpr auto kCandidates = std::to_array<Candidate>({{kBigInt},
                                                       {kDouble},
                                                       {kBoolean},
                                                       {kDate},
                                                       {kTimestamp, 6},
                                                       {kTimestamp, 9},
                                                       {kTimestampTz, 6},
                                                       {kTimestampTz, 9}});
enum : uint32_t {
  kFitsInteger = 1,
  kFitsDouble = 2,
  kFitsBoolean = 4,
  kFitsDate = 8,
  kFitsMicros = 16,
  kFitsNanos = 32,
  kFitsZonedMicros = 64,
  kFitsZonedNanos = 128,
};

// A double keeps every number of this many digits.
constexpr size_t kAlwaysKept = 15;

auto SignificantDigits(std::string_view number) {
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  const size_t first = mantissa.find_first_not_of("-0.");
  const size_t length = mantissa.find_last_not_of("-0.") + 1 - first;
  return (first == std::string_view::npos ? "" : mantissa.substr(first, length)) | std::views::filter(IsDigit);
}

// Whether the nearest double, printed with as many digits, is the same number.
bool DoubleKeeps(std::string_view number) {
  constexpr int64_t kMostDigits = 40;
  if (number.size() <= kAlwaysKept && !number.contains('e') && !number.contains('E')) return true;
  auto digits = SignificantDigits(number);
  const int64_t count = std::ranges::distance(digits);
  double real = 0;
  if (count > kMostDigits || ScanReal(number, real) != Flaw::kNone) return false;
  std::array<char, 2 * kMostDigits> printed;
  const auto keeps = [&](auto... precision) {
    char* end = std::to_chars(printed.begin(), printed.end(), real, std::chars_format::scientific, precision...).ptr;
    return std::ranges::equal(digits, SignificantDigits({printed.data(), end}));
  };
  return keeps() || keeps(static_cast<int>(count) - 1);
}

uint32_t NumberFits(std::string_view text, const Scaled& count) {
  const std::string_view digits = text.substr(text[0] == '-');
  // Postal codes, phone numbers and the like.
  if (text[0] == '+' || (digits.size() > 1 && digits[0] == '0' && IsDigit(digits[1]))) return 0;
  const bool whole = std::ranges::all_of(digits, IsDigit);
  if (whole && count.floor != static_cast<int64_t>(count.floor)) return 0;
  return (whole ? +kFitsInteger : 0) | (DoubleKeeps(text) ? +kFitsDouble : 0);
}

// Not with slashes or hyphens before the year: there one row may be clear and the next ambiguous.
bool AlwaysClear(std::string_view date) {
  const std::string_view start = date.substr(0, 4);
  if (std::ranges::all_of(start, IsDigit)) return date.size() > 4 && (date[4] == '-' || date[4] == '/');
  return start.contains('.') || std::ranges::any_of(start, IsLetter);
}

uint32_t MomentFits(std::string_view text) {
  Moment moment;
  if (!AlwaysClear(text) || ScanTimestamp(text, moment) != Flaw::kNone || moment.finer_than_nanos) return 0;
  const bool micros = moment.nanos % 1000 == 0;
  const bool nanos = std::abs(moment.seconds) < INT64_MAX / kNanosPerSecond;
  if (moment.zone) return (micros ? +kFitsZonedMicros : 0) | (nanos ? +kFitsZonedNanos : 0);
  return (moment.has_time ? 0 : +kFitsDate) | (micros ? +kFitsMicros : 0) | (nanos ? +kFitsNanos : 0);
}

// Settles most numbers without arithmetic on their digits: short ones, and doubles in their shortest spelling.
// Returns 0 for anything else.
uint32_t UsualNumberFits(std::string_view text) {
  const char* const first = text.begin() + (text[0] == '-');
  const auto skip_digits = [&](const char* at) {
    return std::find_if_not(at, text.end(), [](char c) { return IsDigit(c); });
  };
  const char* const point = skip_digits(first);
  if (point == first || (*first == '0' && point - first > 1)) return 0;
  if (point == text.end()) return text.size() <= kAlwaysKept ? kFitsInteger | kFitsDouble : 0;
  if (*point != '.' || skip_digits(point + 1) != text.end()) return 0;
  if (text.size() <= kAlwaysKept) return kFitsDouble;
  double real = 0;
  std::from_chars(text.begin(), text.end(), real);
  std::array<char, 32> shortest;
  const char* const end = std::to_chars(shortest.begin(), shortest.end(), real).ptr;
  return text == std::string_view(shortest.data(), end) ? +kFitsDouble : 0;
}

uint32_t Fits(std::string_view text) {
  if (const uint32_t fits = UsualNumberFits(text)) return fits;
  if (Scaled count; ScanPlainNumber(text, 0, count)) return NumberFits(text, count);
  if (SameLetters(text, "true") || SameLetters(text, "false")) return kFitsBoolean;
  const std::string_view word = text.substr(text[0] == '-');
  return text == "NaN" || text == "nan" || word == "Infinity" || word == "inf" ? kFitsDouble : MomentFits(text);
}

}  // namespace

void TypeGuesser::Add(const arrow::ArrayData& text) {
  const Strings strings(text);
  const Validity valid(text);
  for (int64_t row = 0; row < text.length && fitting_ != 0; ++row) {
    if (std::string_view cell = strings[row]; valid[row] && !TrimToNull(cell)) fitting_ &= Fits(cell);
  }
}

void TypeGuesser::Add(const TypeGuesser& other) { fitting_ &= other.fitting_; }

DataType TypeGuesser::type() const {
  if (fitting_ == 0 || fitting_ == kNothingSeen) return {.id = kVarChar, .precision = kUnlimitedLength};
  const Candidate& best = kCandidates[std::countr_zero(fitting_)];
  return {.id = best.id, .precision = best.precision};
}

}  // namespace limno
