#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/result.h"

// Times in the names of tags and partitions. They are readings of a wall clock, as milliseconds since 1970.
namespace limno::paimon {

inline constexpr int64_t kMillisPerHour = 3'600'000;

/// What clocks show at an instant, in a zone such as `Asia/Shanghai` or `GMT+08:00`. Empty is that of the process.
Result<int64_t> WallClock(int64_t instant_millis, std::string_view zone = "");

/// A pattern of Java's `DateTimeFormatter`, such as `yyyyMMdd HH`.
class TimePattern {
 public:
  /// Empty takes `2024-01-31` and `2024-01-31 10:00:00.5`. Refuses letters for weeks, zones and names of days.
  static Result<TimePattern> Compile(std::string_view pattern);

  /// Empty unless all of the text fits, and gives a day. Without an hour, it is midnight.
  std::optional<int64_t> Parse(std::string_view text) const;

 private:
  struct Part {
    /// A pattern letter, `[`, `]`, or 0 for a literal.
    char letter = 0;
    size_t count = 1;
    char literal = 0;
  };
  class Reading;

  std::vector<Part> parts_;
};

}  // namespace limno::paimon
