#pragma once

#include <functional>

namespace limno {

/// Runs Limno's background work. A caller that waits for queued work does that work itself, so a small or busy
/// executor makes Limno slower but never blocks it.
class Executor {
 public:
  virtual ~Executor() = default;
  /// How many tasks can run at once, beside the thread that called Limno.
  virtual int concurrency() const = 0;
  /// Thread-safe. Must not run `task` before returning.
  virtual void Submit(std::function<void()> task) = 0;
};

}  // namespace limno
