#include "base/tasks.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "base/try.h"

namespace limno {
namespace {

// How many tasks enclose the code that this thread is running.
thread_local int current_depth = 0;

}  // namespace

struct Scheduler::Queue {
  struct Task {
    TaskGroup* group;
    std::function<void()> run;
  };

  void Run(const std::deque<Task>::iterator& queued, std::unique_lock<std::mutex>& lock) {
    Task task = std::move(*queued);
    tasks.erase(queued);
    lock.unlock();
    const int outer_depth = std::exchange(current_depth, task.group->depth_);
    std::exchange(task.run, nullptr)();
    current_depth = outer_depth;
    lock.lock();
    --task.group->unfinished_;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Task> tasks;
  int drainers = 0;
};

Scheduler::Scheduler(std::shared_ptr<Executor> executor)
    : queue_(std::make_shared<Queue>()), executor_(std::move(executor)) {}

TaskGroup::TaskGroup(Context context) : context_(std::move(context)), depth_(current_depth + 1) {}

void TaskGroup::Spawn(std::function<void()> task) {
  const Scheduler& scheduler = context_.scheduler();
  std::unique_lock lock(scheduler.queue_->mutex);
  ++unfinished_;
  scheduler.queue_->tasks.push_back({this, std::move(task)});
  scheduler.queue_->changed.notify_all();
  if (scheduler.queue_->drainers >= scheduler.executor_->concurrency()) return;
  ++scheduler.queue_->drainers;
  scheduler.executor_->Submit([queue = scheduler.queue_] {
    std::unique_lock drain_lock(queue->mutex);
    while (!queue->tasks.empty()) queue->Run(queue->tasks.begin(), drain_lock);
    --queue->drainers;
  });
}

void TaskGroup::WaitUntil(const std::function<bool()>& done) {
  Scheduler::Queue& queue = *context_.scheduler().queue_;
  std::unique_lock lock(queue.mutex);
  while (!done()) {
    auto task = std::ranges::find(queue.tasks, this, &Scheduler::Queue::Task::group);
    // Shallower tasks are left alone: one may be far longer than what this thread waits for.
    if (task == queue.tasks.end()) {
      task = std::ranges::find_if(queue.tasks, [&](const auto& queued) { return queued.group->depth_ > depth_; });
    }
    if (task == queue.tasks.end()) {
      queue.changed.wait(lock);
    } else {
      queue.Run(task, lock);
    }
  }
}

void TaskGroup::Wait() {
  WaitUntil([this] { return unfinished_ == 0; });
}

Status ParallelFor(const Context& context, size_t count, const std::function<Status(size_t)>& body, int width) {
  std::atomic<size_t> next = 0;
  std::once_flag failed;
  Status outcome;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      Status status = context.CheckCancelled();
      if (status.ok()) status = Catching(ErrorKind::kCorrupt, [&] { return body(index); });
      if (status.ok()) continue;
      next = count;
      std::call_once(failed, [&] { outcome = std::move(status); });
    }
  };
  const size_t lanes = std::min<size_t>(count, width > 0 ? std::min(width, context.threads()) : context.threads());
  if (lanes <= 1) {
    work();
    return outcome;
  }
  TaskGroup group(context);
  for (size_t lane = 1; lane < lanes; ++lane) group.Spawn(work);
  // The caller's lane counts as a task too, so that the other lanes may help with what it spawns.
  ++current_depth;
  work();
  --current_depth;
  group.Wait();
  return outcome;
}

}  // namespace limno
