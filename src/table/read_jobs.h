#pragma once

#include <memory>

#include "table/job_stream.h"
#include "table/read_plan.h"

namespace limno {

/// What the jobs of one read share. The plan's sections and streams have moved to the jobs.
struct ReadState {
  ReadPlan plan;
  Context context;
  /// For all merges together.
  int64_t merge_bytes;
  int64_t batch_bytes;
};

/// Reads a file that needs no merging, in parallel by block.
std::unique_ptr<Job> NewSegmentJob(std::shared_ptr<const ReadState> state, Segment segment);

/// Filters and projects one of the plan's streams.
std::unique_ptr<Job> NewStreamJob(std::shared_ptr<const ReadState> state, BatchStream stream);

/// Merges a section that has a rule, first into spill files if it has more runs than fit in memory.
std::unique_ptr<Job> NewMergeJob(std::shared_ptr<const ReadState> state, Section section);

}  // namespace limno
