#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/tasks.h"

namespace limno {
namespace {

class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(int limit) : limit_(limit) {}

  int concurrency() const override { return limit_; }

  void Submit(std::function<void()> task) override {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    if (tasks_.size() > idle_ && std::ssize(threads_) < limit_) {
      threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
    }
    wake_.notify_one();
  }

 private:
  void Work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      if (!wake_.wait(lock, stop, [this] { return !tasks_.empty(); })) return;
      --idle_;
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  const int limit_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void()>> tasks_;
  size_t idle_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that they stop before the rest is destroyed.
};

}  // namespace

std::shared_ptr<Executor> NewThreadPool(int threads) { return std::make_shared<ThreadPool>(threads); }

}  // namespace limno
