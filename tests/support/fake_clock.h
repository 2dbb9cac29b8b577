#pragma once

#include <atomic>
#include <functional>

#include "limno/clock.h"

namespace limno {

/// A clock that moves only when it is set or slept on.
class FakeClock final : public Clock {
 public:
  int64_t NowMillis() override { return now; }

  void SleepMillis(int64_t millis) override {
    now += millis;
    if (while_asleep) while_asleep();
  }

  std::atomic<int64_t> now = 1'000;
  std::function<void()> while_asleep;
};

}  // namespace limno
