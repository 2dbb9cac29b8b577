#pragma once

#include <functional>
#include <memory>

#include "limno/context.h"

namespace limno {

class TaskGroup;

/// Holds the queued tasks of one context, so that both its executor and waiting callers can take them.
class Scheduler {
 public:
  explicit Scheduler(std::shared_ptr<Executor> executor);

 private:
  friend class TaskGroup;
  struct Queue;

  std::shared_ptr<Queue> queue_;
  std::shared_ptr<Executor> executor_;
};

/// Tasks that one owner starts and waits for. No wait depends on a free thread: the waiter runs queued tasks itself.
class TaskGroup {
 public:
  explicit TaskGroup(Context context);
  ~TaskGroup() { Wait(); }

  /// `task` must not throw. Thread-safe.
  void Spawn(std::function<void()> task);
  /// Returns once `done()` holds, which is tested again whenever a task ends. It must neither block nor spawn.
  void WaitUntil(const std::function<bool()>& done);
  /// Returns once all of the group's tasks have ended.
  void Wait();

 private:
  friend class Scheduler;

  Context context_;
  int depth_;
  int unfinished_ = 0;
};

/// Calls `body(0)` to `body(count - 1)` on up to `width` threads (0 is all), starting them in order.
/// Stops starting them after an error or cancellation, which it returns.
Status ParallelFor(const Context& context, size_t count, const std::function<Status(size_t)>& body, int width = 0);

/// An executor of `threads` threads, which start when there is first work for them.
std::shared_ptr<Executor> NewThreadPool(int threads);

}  // namespace limno
