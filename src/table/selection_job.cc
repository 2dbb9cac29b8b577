#include "table/selection_job.h"

#include <algorithm>
#include <numeric>

#include "model/gather.h"
#include "table/deletes.h"

namespace limno {
namespace {

void AppendOffsets(std::vector<uint32_t>& out, const RowSelection& rows, uint32_t shift) {
  const auto added = out.insert(out.end(), rows.count(), 0);
  if (rows.whole()) std::iota(added, out.end(), shift);
  std::ranges::transform(rows.offsets, added, [shift](uint32_t offset) { return offset + shift; });
}

class SegmentJob final : public Job {
 public:
  SegmentJob(std::shared_ptr<const ReadState> state, Segment segment)
      : state_(std::move(state)), segment_(std::make_shared<const Segment>(std::move(segment))) {}

  Result<Step> Advance() override {
    const ReadPlan& plan = state_->plan;
    const Predicate& filter = FilterFor(plan, *segment_);
    const std::optional<int64_t> deleted = DeletedRowCount(*segment_);
    if (plan.fields.empty() && filter.KeepsAll() && deleted) return Step{{segment_->rows - *deleted}, {}, true};

    const auto source = LIMNO_TRY(OpenSegment::Open(*segment_, plan.file_options, state_->context));
    Step step{.last = true};
    for (const RowRange block : LIMNO_TRY(source->Blocks(filter, plan.filter_fields))) {
      auto job = std::make_unique<SelectionJob>(state_, source, segment_);
      job->Add({block});
      step.first.push_back(std::move(job));
    }
    return step;
  }

 private:
  std::shared_ptr<const ReadState> state_;
  std::shared_ptr<const Segment> segment_;
};

class StreamJob final : public Job {
 public:
  StreamJob(std::shared_ptr<const ReadState> state, BatchStream stream)
      : state_(std::move(state)), stream_(std::move(stream)) {}

  Result<Step> Advance() override {
    const ReadPlan& plan = state_->plan;
    const std::optional<Batch> batch = LIMNO_TRY(stream_());
    if (!batch) return Step{.last = true};
    Batch wanted{batch->rows};
    for (const Field& field : plan.fields)
      wanted.columns.push_back(batch->columns[PositionOf(plan.filter_fields, field.id)]);
    if (plan.filter.KeepsAll()) return Step{.batch = std::move(wanted)};
    const std::vector<uint32_t> kept = LIMNO_TRY(Evaluate(plan.filter, plan.filter_fields, *batch, state_->context));
    return Step{.batch = LIMNO_TRY(Take(wanted, kept, state_->context))};
  }

 private:
  std::shared_ptr<const ReadState> state_;
  BatchStream stream_;
};

}  // namespace

std::unique_ptr<Job> NewStreamJob(std::shared_ptr<const ReadState> state, BatchStream stream) {
  return std::make_unique<StreamJob>(std::move(state), std::move(stream));
}

const Predicate& FilterFor(const ReadPlan& plan, const Segment& segment) {
  static const Predicate kKeepsAll;
  return segment.passes_filter ? kKeepsAll : plan.filter;
}

std::unique_ptr<Job> NewSegmentJob(std::shared_ptr<const ReadState> state, Segment segment) {
  return std::make_unique<SegmentJob>(std::move(state), std::move(segment));
}

SelectionJob::SelectionJob(std::shared_ptr<const ReadState> state, std::shared_ptr<const OpenSegment> source,
                           std::shared_ptr<const void> owner)
    : state_(std::move(state)),
      owner_(std::move(owner)),
      source_(std::move(source)),
      batch_rows_(source_->BatchRows(state_->batch_bytes)) {
  // A small limit should not wait for a full batch.
  if (state_->plan.limit && state_->plan.filter.KeepsAll()) {
    batch_rows_ = std::min(batch_rows_, std::max<int64_t>(*state_->plan.limit, 1024));
  }
}

void SelectionJob::Add(const SelectedRows& rows) {
  selected_ += rows.view().count();
  if (!batches_.empty() && rows.range.end - batches_.back().range.begin <= batch_rows_) {
    auto& [range, offsets] = batches_.back();
    if (!offsets.empty() || !rows.offsets.empty() || range.end != rows.range.begin) {
      if (offsets.empty()) AppendOffsets(offsets, {range}, 0);
      AppendOffsets(offsets, rows.view(), rows.range.begin - range.begin);
    }
    range.end = rows.range.end;
  } else if (!rows.offsets.empty()) {
    batches_.push_back(rows);
  } else {
    for (int64_t begin = rows.range.begin; begin < rows.range.end; begin += batch_rows_) {
      batches_.push_back({{begin, std::min(begin + batch_rows_, rows.range.end)}});
    }
  }
}

Result<Job::Step> SelectionJob::Advance() {
  const ReadPlan& plan = state_->plan;
  if (!reader_) {
    reader_.emplace(source_, plan.fields, FilterFor(plan, source_->segment), plan.filter_fields, state_->context);
  }
  Batch batch = LIMNO_TRY(reader_->Read(batches_.front()));
  batches_.pop_front();
  return Step{.batch = std::move(batch), .last = batches_.empty()};
}

}  // namespace limno
