#include "table/job_stream.h"

#include <arrow/array/data.h>

#include "base/try.h"

namespace limno {
namespace {

constexpr size_t kBatchesAhead = 3;

}  // namespace

JobStream::JobStream(Jobs jobs, Options options, const Context& context)
    : options_(options), context_(context), stopped_(options.limit == 0), tasks_(context) {
  Insert(slots_.end(), std::move(jobs));
}

JobStream::~JobStream() {
  stopped_ = true;
  tasks_.Wait();
}

void JobStream::Insert(Slots::iterator before, Jobs jobs) {
  for (std::unique_ptr<Job>& job : jobs) slots_.insert(before, {std::move(job)});
}

void JobStream::Schedule() {
  int unfinished = 0;
  int visited = 0;
  for (auto slot = slots_.begin(); slot != slots_.end() && !stopped_; ++slot) {
    if (++visited > 4 * context_.threads()) break;
    if (!slot->job) continue;
    if (++unfinished > context_.threads()) break;
    if (!slot->held_bytes) {
      const int64_t bytes = slot->job->bytes();
      if (bytes > 0 && held_bytes_ > 0 && held_bytes_ + bytes > options_.bytes) break;
      held_bytes_ += *(slot->held_bytes = bytes);
    }
    if (slot->running || slot->ready.size() >= kBatchesAhead) continue;
    slot->running = true;
    tasks_.Spawn([this, slot] { Run(slot); });
  }
}

void JobStream::Run(Slots::iterator slot) {
  if (stopped_) return;
  Result<Job::Step> step = Catching(ErrorKind::kCorrupt, [&]() -> Result<Job::Step> {
    LIMNO_TRY(context_.CheckCancelled());
    return slot->job->Advance();
  });
  std::unique_ptr<Job> ended;  // Destroyed after the lock is released.
  const std::lock_guard lock(mutex_);
  ++steps_;
  if (!step.ok()) {
    if (outcome_.ok()) outcome_ = step.error();
    stopped_ = true;
    return;
  }
  slot->running = false;
  if (step->batch.rows > 0) slot->ready.push_back(std::move(step->batch));
  Insert(slot, std::move(step->first));
  if (step->last) {
    ended = std::move(slot->job);
    held_bytes_ -= *slot->held_bytes;
    if (slot->ready.empty()) slots_.erase(slot);
  }
  Schedule();
}

std::optional<Batch> JobStream::TakeReady() {
  int candidates = options_.ordered ? 1 : 4 * context_.threads();
  for (auto slot = slots_.begin(); slot != slots_.end() && candidates-- > 0; ++slot) {
    if (slot->ready.empty()) continue;
    Batch batch = std::move(slot->ready.front());
    slot->ready.pop_front();
    if (!slot->job && slot->ready.empty()) slots_.erase(slot);
    if (options_.limit) *options_.limit -= batch.rows;
    if (options_.limit && *options_.limit <= 0) {
      stopped_ = true;
      batch.rows += std::exchange(*options_.limit, 0);
      for (Column& column : batch.columns) column = column->Slice(0, batch.rows);
    }
    return batch;
  }
  return std::nullopt;
}

Result<std::optional<Batch>> JobStream::Next() {
  while (true) {
    std::unique_lock lock(mutex_);
    if (options_.limit == 0) return std::nullopt;
    LIMNO_TRY(outcome_);
    std::optional<Batch> batch = TakeReady();
    Schedule();
    if (batch || slots_.empty()) return batch;
    const int64_t seen = steps_;
    lock.unlock();
    tasks_.WaitUntil([&] { return steps_ != seen; });
  }
}

}  // namespace limno
