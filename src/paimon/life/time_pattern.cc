#include "paimon/life/time_pattern.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <span>

#include "base/try.h"
#include "file/orc/java_zone.h"
#include "model/time_text.h"

namespace limno::paimon {
namespace {

namespace chrono = std::chrono;

constexpr auto kMonths =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July", "August",
                                     "September", "October", "November", "December"});
constexpr auto kHalves = std::to_array<std::string_view>({"AM", "PM"});

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Seconds east of UTC, for `GMT-08:00`, `UTC+8` or `+0530`.
std::optional<int64_t> FixedOffset(std::string_view zone) {
  if (zone == "Z") return 0;
  if (zone.starts_with("GMT") || zone.starts_with("UTC")) zone.remove_prefix(3);
  if (!zone.starts_with('+') && !zone.starts_with('-')) return std::nullopt;
  Moment moment;
  const std::string text = std::format("1970-01-01 00:00:00{}{:0>2}", zone[0], zone.substr(1));
  if (ScanTimestamp(text, moment) != Flaw::kNone) return std::nullopt;
  return moment.zone;
}

}  // namespace

Result<int64_t> WallClock(int64_t instant_millis, std::string_view zone) {
  if (const std::optional<int64_t> offset = FixedOffset(zone)) return instant_millis + (*offset * 1000);
  Result<int64_t> wall = Catching(ErrorKind::kInvalid, [&]() -> Result<int64_t> {
    JavaZone rules(zone.empty() ? ProcessZone() : std::string(zone));
    return (rules.WallClockAt(FloorDivide(instant_millis, 1000)) * 1000) + FloorModulo(instant_millis, 1000);
  });
  if (wall.ok()) return wall;
  return Invalid("the time zone \"{}\" is unknown; use a name such as Asia/Shanghai", zone.empty() ? "TZ" : zone);
}

/// The fields that have been read from the start of a text, by their letters.
class TimePattern::Reading {
 public:
  explicit Reading(std::string_view text) : rest_(text) {}

  bool Take(std::span<const Part> parts) {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].letter != '[') {
        if (!TakePart(parts.subspan(i))) return false;
        continue;
      }
      const size_t start = i + 1;
      for (int depth = 1; depth > 0 && ++i < parts.size();)
        depth += (parts[i].letter == '[') - (parts[i].letter == ']');
      if (Reading tried = *this; tried.Take(parts.subspan(start, i - start))) *this = std::move(tried);
    }
    return true;
  }

  std::optional<int64_t> Resolve() const {
    const std::optional<chrono::sys_days> day = Day();
    const std::optional<int64_t> time = TimeOfDay();
    if (!rest_.empty() || !day || !time) return std::nullopt;
    return (day->time_since_epoch().count() * 24 * kMillisPerHour) + *time;
  }

 private:
  static bool IsFixedNumber(const Part& part) {
    if (part.letter == 'S' || (part.letter == 'D' && part.count == 3)) return true;
    return part.count == 2 && std::string_view("yMdHkhKms").contains(part.letter);
  }

  bool TakePart(std::span<const Part> parts) {
    const Part& part = parts[0];
    if (part.letter == 0) return TakeText({&part.literal, 1});
    if (part.letter == 'a') return TakeName('a', kHalves, 2);
    if (part.letter == 'M' && part.count > 2) return TakeName('M', kMonths, part.count == 3 ? 3 : SIZE_MAX);
    const size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    // A number of free width leaves the digits that those of fixed width right after it need.
    size_t reserved = 0;
    for (size_t i = 1; i < parts.size() && IsFixedNumber(parts[i]); ++i) reserved += parts[i].count;
    const size_t width = IsFixedNumber(part) ? part.count : digits - std::min(digits, reserved);
    if (width < part.count || width > digits || width > 9) return false;
    if (part.letter == 'y' && part.count == 4 && width > 4) return false;
    int value = 0;
    for (const char digit : rest_.substr(0, width)) value = (value * 10) + (digit - '0');
    rest_.remove_prefix(width);
    if (part.letter == 'y' && part.count == 2) value += 2000;
    return Set(part.letter, value);
  }

  bool TakeText(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool TakeName(char letter, std::span<const std::string_view> names, size_t length) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (TakeText(names[i].substr(0, length))) return Set(letter, static_cast<int>(i) + 1);
    }
    return false;
  }

  bool Set(char letter, int value) { return values_.emplace(letter, value).first->second == value; }
  int Get(char letter, int otherwise = 0) const { return values_.contains(letter) ? values_.at(letter) : otherwise; }

  std::optional<chrono::sys_days> Day() const {
    if (Get('y') < 1 || Get('y') > 9999) return std::nullopt;
    const chrono::year year(Get('y'));
    if (const int day = Get('D'); day >= 1 && day <= 365 + year.is_leap()) {
      return chrono::sys_days(year / 1 / 1) + chrono::days(day - 1);
    }
    if (Get('M') < 1 || Get('M') > 12 || Get('d') < 1 || Get('d') > 31) return std::nullopt;
    // Java takes the 31st of a shorter month for its last day.
    return std::min(chrono::sys_days(year / Get('M') / Get('d')), chrono::sys_days(year / Get('M') / chrono::last));
  }

  std::optional<int64_t> TimeOfDay() const {
    if (Get('k') > 24 || Get('h') > 12 || Get('K') > 11 || Get('m') > 59 || Get('s') > 59) return std::nullopt;
    int hour = Get('H', Get('k', -1) % 24);
    if (const int of_half = Get('K', Get('h', -1) % 12); hour < 0 && of_half >= 0 && values_.contains('a')) {
      hour = of_half + (12 * (Get('a') - 1));
    }
    if (hour < 0 || (values_.contains('s') && !values_.contains('m'))) return 0;
    if (hour > 24 || (hour == 24 && Get('m') + Get('s') > 0)) return std::nullopt;
    return (hour * kMillisPerHour) + (int64_t{Get('m')} * 60'000) + (int64_t{Get('s')} * 1000);
  }

  std::string_view rest_;
  std::map<char, int> values_;
};

Result<TimePattern> TimePattern::Compile(std::string_view pattern) {
  if (pattern.empty()) pattern = "y-M-d[ H:m:s[.n]]";
  if (pattern.size() > 200) return Invalid("the pattern is longer than 200 bytes");
  TimePattern compiled;
  std::vector<Part>& parts = compiled.parts_;
  bool quoted = false;
  int depth = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (pattern.substr(i).starts_with("''")) {
      parts.push_back({.literal = pattern[i++]});
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (!quoted && (c == '[' || c == ']')) {
      depth += c == '[' ? 1 : -1;
      if (depth < 0) return Invalid("\"{}\" has a ] without a [", pattern);
      parts.push_back({c});
    } else if (quoted || !IsLetter(c)) {
      parts.push_back({.literal = c});
    } else if (!std::string_view("yuMLdDHkhKamsSn").contains(c)) {
      return Unsupported("\"{}\": the letter {} is not supported", pattern, c);
    } else {
      const size_t end = std::min(pattern.find_first_not_of(c, i), pattern.size());
      const char month_or_other = c == 'L' ? 'M' : c;
      parts.push_back({c == 'u' ? 'y' : month_or_other, end - i});
      i = end - 1;
    }
  }
  if (quoted) return Invalid("\"{}\" has a quote that is not closed", pattern);
  return compiled;
}

std::optional<int64_t> TimePattern::Parse(std::string_view text) const {
  Reading reading(text);
  return reading.Take(parts_) ? reading.Resolve() : std::nullopt;
}

}  // namespace limno::paimon
