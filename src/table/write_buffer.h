#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "table/read_plan.h"
#include "table/spill.h"

namespace limno {

/// Collects rows for many destinations (the buckets of partitions), and passes each one's to its output.
///
/// Batches are held whole, and a destination only lists its rows, so that values are copied once: into file pages.
/// Past the memory limit they go to spill files, which are merged tier by tier. For one thread at a time.
class WriteBuffer {
 public:
  struct Options {
    Schema fields;
    /// With a rule, each destination gets one sorted run that holds one row for each key.
    std::optional<MergeRule> rule;
    /// Spills beyond this many bytes. It spills sooner if the context's memory limit asks for it.
    int64_t bytes = INT64_MAX;
    /// Called once for each destination that has rows, from any thread, with the most that a row group may hold. The
    /// output outlives the buffer's calls.
    std::function<Result<RowOutput*>(uint32_t destination, int64_t block_bytes)> open;
    /// The number of reads and writes that share the context's memory at once.
    int sharers = 1;
  };

  WriteBuffer(Options options, Context context);

  /// `destinations` has one number for each row, or one for all. They count from 0, with few gaps.
  Status Add(const Batch& batch, std::span<const uint32_t> destinations);
  /// Also finishes the outputs.
  Status Finish();

 private:
  struct Held {
    Batch batch;
    Versions versions;
  };

  struct Destination {
    std::vector<const Held*> sources;
    std::vector<RowRef> rows;
    /// Oldest first, each with the number of merges that made it.
    std::vector<std::pair<Segment, int>> spills;
    /// Unsorted rows need no spilling while their files can stay open.
    RowOutput* output = nullptr;
  };

  Status Drain(Destination& destination, const RowSink& sink, bool spilling = false) const;
  Status Spill(Destination& destination) const;
  ReadPlan SpillPlan(std::span<const std::pair<Segment, int>> spills, std::optional<MergeRule> rule, int sharers) const;
  Status KeepOpen(uint32_t destination);
  Status MakeRoom();
  Status MergeFullTiers(Destination& destination) const;

  Options options_;
  Context context_;
  std::optional<MergeRule> spill_rule_;
  int64_t limit_;
  int64_t bytes_ = 0;
  int64_t open_outputs_ = 0;
  std::deque<Held> held_;
  std::deque<Destination> destinations_;
};

/// How many destinations or rewrites may be written at once within the memory limit.
int ConcurrentWrites(size_t count, const Context& context);
/// The row group or stripe size for one of so many concurrent writers.
int64_t BlockBytes(int writers, const Context& context);

}  // namespace limno
