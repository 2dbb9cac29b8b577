#pragma once

#include <cstdint>

namespace limno {

/// The source of commit times and of waits between retries. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  /// Milliseconds since 1970 in UTC.
  virtual int64_t NowMillis() = 0;
  virtual void SleepMillis(int64_t millis) = 0;
};

}  // namespace limno
