#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <optional>

#include "base/tasks.h"
#include "base/try.h"

namespace limno {

/// Runs jobs in parallel and consumes their results on the calling thread, in the order of the jobs.
/// It holds two results for each thread at most. The first error in that order ends it.
template <typename T>
class InOrder {
 public:
  InOrder(const Context& context, std::function<Status(T)> consume)
      : context_(context), consume_(std::move(consume)), tasks_(context) {}

  Status Add(std::function<Result<T>()> job) {
    LIMNO_TRY(context_.CheckCancelled());
    tasks_.Spawn([&slot = slots_.emplace_back(), job = std::move(job)] {
      slot.result.emplace(Catching(ErrorKind::kInvalid, job));
      slot.done = true;
    });
    return ConsumeAllBut(std::clamp<int64_t>(context_.memory_limit() / kMemoryPerJob, 2, 2 * context_.threads()) - 1);
  }

  Status Finish() { return ConsumeAllBut(0); }

 private:
  // Jobs take a few MiB each, and most of the memory is for whoever consumes their results.
  static constexpr int64_t kMemoryPerJob = 32 << 20;

  struct Slot {
    std::optional<Result<T>> result;
    std::atomic<bool> done = false;
  };

  Status ConsumeAllBut(size_t kept) {
    for (; slots_.size() > kept; slots_.pop_front()) {
      tasks_.WaitUntil([this] { return slots_.front().done.load(); });
      LIMNO_TRY(consume_(LIMNO_TRY(std::move(*slots_.front().result))));
    }
    return {};
  }

  Context context_;
  std::function<Status(T)> consume_;
  std::deque<Slot> slots_;
  // Last, so that running jobs end before their slots do.
  TaskGroup tasks_;
};

}  // namespace limno
