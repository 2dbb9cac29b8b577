#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/flaw.h"

// Dates and times to and from text, in the proleptic Gregorian calendar. Nothing here allocates.
namespace limno {

inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosPerDay = kSecondsPerDay * kNanosPerSecond;

/// For a positive `divisor`.
constexpr int64_t FloorDivide(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }
constexpr int64_t FloorModulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

/// A date, a time of day, or both, as it was written.
struct Moment {
  /// Since 1970 in UTC, or since midnight if there is no date.
  int64_t seconds = 0;
  int32_t nanos = 0;
  bool finer_than_nanos = false;
  bool has_time = false;
  /// Seconds east of UTC, which `seconds` has taken into account.
  std::optional<int32_t> zone;
};

/// Reads a date in any spelling that can mean only one day, with an optional time and zone after it.
Flaw ScanTimestamp(std::string_view text, Moment& out);
Flaw ScanTime(std::string_view text, Moment& out);

void AppendDate(std::string& out, int64_t days);
/// Writes at least `digits` digits of the fraction, and more if they are not zero.
void AppendTime(std::string& out, int64_t seconds, int64_t nanos, int digits);

}  // namespace limno
