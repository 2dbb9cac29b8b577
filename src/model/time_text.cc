#include "model/time_text.h"

#include <array>
#include <charconv>
#include <chrono>

#include "model/characters.h"
#include "model/number_text.h"

namespace limno {
namespace {

// The calendar repeats after 400 years, which carries `std::chrono` past its year 32767.
constexpr int64_t kYearsPerEra = 400;
constexpr int64_t kDaysPerEra = 146'097;

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};

struct Digits {
  int value = 0;
  int count = 0;

  bool Short() const { return count == 1 || count == 2; }
};

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  /// The character that it took, or 0.
  char Accept(std::string_view choices) {
    for (const char c : choices) {
      if (!rest_.starts_with(c)) continue;
      rest_.remove_prefix(1);
      return c;
    }
    return 0;
  }

  bool AcceptWord(std::string_view word) {
    const bool found = SameLetters(rest_.substr(0, word.size()), word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  Digits TakeDigits(int most = 9) {
    Digits digits;
    for (; digits.count < most && !done() && IsDigit(rest_[0]); ++digits.count, rest_.remove_prefix(1)) {
      digits.value = digits.value * 10 + (rest_[0] - '0');
    }
    return digits;
  }

  /// From 1 to 12, or 0.
  int TakeMonthName() {
    if (done() || !IsLetter(rest_[0])) return 0;
    for (int month = 0; month < 12; ++month) {
      if (AcceptWord(kMonths[month]) || AcceptWord(kMonths[month].substr(0, 3))) return month + 1;
    }
    return 0;
  }

 private:
  std::string_view rest_;
};

Flaw SetDate(int year, unsigned month, unsigned day, Moment& out) {
  namespace chrono = std::chrono;
  const int64_t era = FloorDivide(year, kYearsPerEra);
  const chrono::year_month_day date(chrono::year(year - era * kYearsPerEra), chrono::month(month), chrono::day(day));
  if (!date.ok()) return Flaw::kMalformed;
  out.seconds = (chrono::sys_days(date).time_since_epoch().count() + era * kDaysPerEra) * kSecondsPerDay;
  return Flaw::kNone;
}

Flaw ScanYearLast(Cursor& text, int month, int day, Moment& out) {
  const Digits year = text.TakeDigits();
  return year.count == 4 ? SetDate(year.value, month, day, out) : Flaw::kMalformed;
}

Flaw ScanDate(Cursor& text, Moment& out) {
  if (const int month = text.TakeMonthName()) {
    text.Accept(" ");
    const int day = text.TakeDigits(2).value;
    text.Accept(",");
    return text.Accept(" ") ? ScanYearLast(text, month, day, out) : Flaw::kMalformed;
  }
  const char sign = text.Accept("+-");
  const Digits first = text.TakeDigits();
  if (first.count == 8 && !sign) return SetDate(first.value / 10'000, first.value / 100 % 100, first.value % 100, out);
  const char separator = text.Accept("-/. ");
  const int named_month = text.TakeMonthName();
  const int second = named_month ? named_month : text.TakeDigits(2).value;
  if (!separator || !text.Accept({&separator, 1})) return Flaw::kMalformed;
  if (first.count == 4 || (first.count > 4 && sign)) {
    const Digits day = text.TakeDigits();
    return day.Short() ? SetDate(sign == '-' ? -first.value : first.value, second, day.value, out) : Flaw::kMalformed;
  }
  if (sign || !first.Short()) return Flaw::kMalformed;
  // Those who write dots put the day first.
  if (named_month || separator == '.' || first.value > 12) return ScanYearLast(text, second, first.value, out);
  const Flaw flaw = ScanYearLast(text, first.value, second, out);
  return flaw == Flaw::kNone && second <= 12 && second != first.value ? Flaw::kAmbiguous : flaw;
}

bool ScanFraction(Cursor& text, Moment& out) {
  const Digits fraction = text.TakeDigits();
  out.nanos = fraction.value * static_cast<int32_t>(PowerOfTen(9 - fraction.count));
  for (Digits more = text.TakeDigits(); more.count > 0; more = text.TakeDigits())
    out.finer_than_nanos |= more.value != 0;
  return fraction.count > 0;
}

bool ScanZone(Cursor& text, Moment& out) {
  text.Accept(" ");
  if (text.Accept("Zz") || text.AcceptWord("UTC") || text.AcceptWord("GMT")) out.zone = 0;
  const char sign = text.Accept("+-");
  if (!sign) return true;
  const Digits hours = text.TakeDigits(2);
  const bool colon = text.Accept(":");
  const Digits minutes = text.TakeDigits(2);
  out.zone = (sign == '-' ? -60 : 60) * (hours.value * 60 + minutes.value);
  out.seconds -= *out.zone;
  return hours.Short() && hours.value <= 18 && minutes.value < 60 &&
         (minutes.count == 2 || (minutes.count == 0 && !colon));
}

// Reads to the end of the text.
Flaw ScanTime(Cursor& text, Moment& out) {
  const Digits first = text.TakeDigits();
  int hour = first.value;
  Digits minute{first.value / 100 % 100, 2};
  Digits second{first.value % 100, 2};
  bool has_seconds = first.count == 6;
  if (has_seconds) {
    hour = first.value / 10'000;
  } else {
    if (!first.Short() || !text.Accept(":")) return Flaw::kMalformed;
    minute = text.TakeDigits();
    has_seconds = text.Accept(":");
    second = has_seconds ? text.TakeDigits() : Digits{0, 2};
  }
  if (has_seconds && text.Accept(".,") && !ScanFraction(text, out)) return Flaw::kMalformed;
  if (!text.done()) {
    text.Accept(" ");
    if (const bool afternoon = text.AcceptWord("PM"); afternoon || text.AcceptWord("AM")) {
      if (hour < 1 || hour > 12) return Flaw::kMalformed;
      hour = hour % 12 + (afternoon ? 12 : 0);
    }
    if (!ScanZone(text, out) || !text.done()) return Flaw::kMalformed;
  }
  if (hour > 23 || !minute.Short() || minute.value > 59 || !second.Short() || second.value > 59)
    return Flaw::kMalformed;
  out.seconds += (hour * 60 + minute.value) * 60 + second.value;
  out.has_time = true;
  return Flaw::kNone;
}

void AppendPadded(std::string& out, int64_t number, int width) {
  std::array<char, 20> digits;
  const std::string_view text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  out.append(std::max<int64_t>(width - std::ssize(text), 0), '0').append(text);
}

}  // namespace

Flaw ScanTimestamp(std::string_view text, Moment& out) {
  Cursor cursor(text);
  const Flaw flaw = ScanDate(cursor, out);
  if (flaw != Flaw::kNone || cursor.done()) return flaw;
  return cursor.Accept(" Tt") ? ScanTime(cursor, out) : Flaw::kMalformed;
}

Flaw ScanTime(std::string_view text, Moment& out) {
  Cursor cursor(text);
  return text.contains(':') ? ScanTime(cursor, out) : Flaw::kMalformed;
}

void AppendDate(std::string& out, int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(FloorModulo(days, kDaysPerEra)))};
  const int64_t year = static_cast<int>(date.year()) + FloorDivide(days, kDaysPerEra) * kYearsPerEra;
  if (year < 0 || year > 9999) out += year < 0 ? '-' : '+';
  AppendPadded(out, std::abs(year), 4);
  AppendPadded(out += '-', static_cast<unsigned>(date.month()), 2);
  AppendPadded(out += '-', static_cast<unsigned>(date.day()), 2);
}

void AppendTime(std::string& out, int64_t seconds, int64_t nanos, int digits) {
  AppendPadded(out, seconds / 3600, 2);
  AppendPadded(out += ':', seconds / 60 % 60, 2);
  AppendPadded(out += ':', seconds % 60, 2);
  if (nanos == 0 && digits == 0) return;
  AppendPadded(out += '.', nanos, 9);
  for (int written = 9; written > digits && out.back() == '0'; --written) out.pop_back();
}

}  // namespace limno
