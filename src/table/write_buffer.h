#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "table/read_plan.h"
#include "table/rolling_writer.h"
#include "table/spill.h"

namespace limno {

/// Collects rows for many destinations (the buckets of partitions), and writes each one's files.
///
/// Batches are held whole, and a destination only lists its rows, so that values are copied once: into file pages.
/// Past the memory limit they go to spill files, which are merged tier by tier. For one thread at a time.
class WriteBuffer {
 public:
  struct Options {
    Schema fields;
    /// With a rule, each destination gets one sorted run that holds the newest row of each key.
    std::optional<MergeRule> rule;
    /// Spills beyond this many bytes. It spills sooner if the context's memory limit asks for it.
    int64_t bytes = INT64_MAX;
    /// Called once for each destination that has rows, from any thread.
    std::function<FileLayout(uint32_t destination)> layout;
  };

  /// `new_files` outlives it.
  WriteBuffer(Options options, NewFiles& new_files, Context context);

  /// `destinations` has one number for each row, or one for all. They count from 0, with few gaps.
  Status Add(const Batch& batch, std::span<const uint32_t> destinations);
  /// The files of each destination.
  Result<std::vector<std::vector<RolledFile>>> Finish();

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
    std::optional<RollingWriter> writer;
  };

  Status Drain(Destination& destination, const RowSink& sink) const;
  Status Spill(Destination& destination) const;
  ReadPlan SpillPlan(std::span<const std::pair<Segment, int>> spills, int sharers) const;
  RollingWriter& WriterOf(uint32_t destination, int64_t block_bytes);
  Status MakeRoom();
  Status MergeFullTiers(Destination& destination) const;

  Options options_;
  NewFiles& new_files_;
  Context context_;
  int64_t limit_;
  int64_t bytes_ = 0;
  int64_t open_writers_ = 0;
  std::deque<Held> held_;
  std::deque<Destination> destinations_;
};

/// How many destinations or rewrites may be written at once within the memory limit.
int ConcurrentWrites(size_t count, const Context& context);
/// The row group or stripe size for one of so many concurrent writers.
int64_t BlockBytes(int writers, const Context& context);

}  // namespace limno
