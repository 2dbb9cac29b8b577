#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/tasks.h"
#include "model/batch.h"

namespace limno {

class Job;
using Jobs = std::vector<std::unique_ptr<Job>>;

/// A part of a read, done in short steps. One thread at a time runs it.
class Job {
 public:
  struct Step {
    /// May have no rows.
    Batch batch;
    /// Work whose batches come before this job's later ones.
    Jobs first;
    bool last = false;
  };

  virtual ~Job() = default;
  virtual Result<Step> Advance() = 0;
  /// The memory that it holds from its first step to its last, beyond that of one file's reader.
  virtual int64_t bytes() const { return 0; }
};

/// Runs jobs in parallel, a bounded way ahead of the one thread that takes their batches.
class JobStream {
 public:
  struct Options {
    /// Gives batches in the order of their jobs.
    bool ordered = false;
    /// Jobs that hold more than this together take turns.
    int64_t bytes = 0;
    std::optional<int64_t> limit;
  };

  JobStream(Jobs jobs, Options options, const Context& context);
  ~JobStream();

  /// Never a batch without rows. Empty at the end. An error is final.
  Result<std::optional<Batch>> Next();

 private:
  struct Slot {
    /// Null after its last step.
    std::unique_ptr<Job> job;
    std::deque<Batch> ready;
    std::optional<int64_t> held_bytes;
    bool running = false;
  };
  using Slots = std::list<Slot>;

  void Insert(Slots::iterator before, Jobs jobs);
  void Schedule();
  void Run(Slots::iterator slot);
  std::optional<Batch> TakeReady();

  Options options_;
  Context context_;
  std::mutex mutex_;
  Slots slots_;
  int64_t held_bytes_ = 0;
  Status outcome_;
  std::atomic<bool> stopped_ = false;
  std::atomic<int64_t> steps_ = 0;
  TaskGroup tasks_;  // Last, so that its tasks end before the rest is destroyed.
};

}  // namespace limno
