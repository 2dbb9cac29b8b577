#pragma once

#include <optional>

#include "table/read_jobs.h"
#include "table/segment_reader.h"

namespace limno {

/// Decodes selected rows of one block.
class SelectionJob final : public Job {
 public:
  /// `owner` keeps the source's segment alive.
  SelectionJob(std::shared_ptr<const ReadState> state, std::shared_ptr<const OpenSegment> source,
               std::shared_ptr<const void> owner);

  /// Adds rows that follow those added before.
  void Add(const SelectedRows& rows);
  int64_t selected() const { return selected_; }

  Result<Step> Advance() override;

 private:
  std::shared_ptr<const ReadState> state_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<const OpenSegment> source_;
  int64_t batch_rows_;
  int64_t selected_ = 0;
  std::deque<SelectedRows> batches_;
  std::optional<SegmentReader> reader_;
};

/// The plan's filter, or none if the segment is known to pass it.
const Predicate& FilterFor(const ReadPlan& plan, const Segment& segment);

}  // namespace limno
