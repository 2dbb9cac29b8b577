#include <algorithm>
#include <numeric>

#include "merge/fold.h"
#include "table/fold_job.h"
#include "table/gathered_rows.h"
#include "table/key_merge.h"
#include "table/selection_job.h"
#include "table/spill.h"

namespace limno {
namespace {

// Shared by all merges of a read, and well below the usual limit on a process's open files.
constexpr int64_t kMaxOpenFiles = 400;
// A key range can span several small files of one run.
constexpr int64_t kOpenFilesOfRun = 4;

// What one open run holds: a page of each column that is read, decoded and not.
int64_t RunBytes(const SortedRun& run, bool all_columns, const ReadState& state) {
  int64_t most = state.merge_bytes * state.plan.sharers / kMaxOpenFiles * std::min(std::ssize(run), kOpenFilesOfRun);
  for (const Segment& segment : run) {
    const int64_t pages = std::min<int64_t>(4 * segment.bytes, all_columns ? 10 << 20 : 1 << 20);
    most = std::max({most, pages, all_columns ? 4 * segment.bytes / std::max<int64_t>(segment.rows, 1) : 0});
  }
  return most;
}

// Moves settled files to runs of their own, before the others, and returns how many those are.
size_t SetSettledApart(std::vector<SortedRun>& runs) {
  std::vector<SortedRun> settled;
  for (SortedRun& run : runs) {
    const auto moved = std::ranges::stable_partition(run, std::not_fn(&Segment::settled));
    if (!moved.empty()) settled.emplace_back(std::from_range, moved);
    run.erase(moved.begin(), moved.end());
  }
  std::erase_if(runs, std::mem_fn(&SortedRun::empty));
  runs.insert_range(runs.begin(), settled);
  return settled.size();
}

class MergeJob final : public Job {
 public:
  MergeJob(std::shared_ptr<const ReadState> state, Section section)
      : state_(std::move(state)),
        plan_(state_->plan),
        section_(std::make_shared<Section>(std::move(section))),
        folds_(section_->runs.size() > 1 && section_->rule.value().fold),
        all_columns_(plan_.ordered || folds_) {
    // A spill file could not say which of its rows are settled.
    if (folds_ && OpenBytes() > state_->merge_bytes) unspillable_ = SetSettledApart(section_->runs);
  }

  int64_t bytes() const override { return std::min(OpenBytes(), state_->merge_bytes); }

  Result<Step> Advance() override {
    if (!merge_ && section_->runs.size() > unspillable_ + 2 && OpenBytes() > state_->merge_bytes) {
      LIMNO_TRY(SpillSurplusRuns());
      return Step{};
    }
    if (!merge_) Start();
    if (folds_) return StartFold();
    std::optional<Survivors> survivors = LIMNO_TRY(merge_->Next());
    Step step{.last = !survivors};
    if (plan_.ordered && survivors) step.batch = LIMNO_TRY(Interleave(*survivors));
    if (!plan_.ordered && survivors) Collect(*survivors, step.first);
    for (size_t run = 0; step.last && run < runs_.size(); ++run) Release(runs_[run], step.first);
    return step;
  }

 private:
  struct RunState {
    std::optional<SegmentReader> reader;
    std::unique_ptr<SelectionJob> pending;
    const Segment* segment = nullptr;
    int64_t block_end = 0;
  };

  int64_t OpenBytes() const {
    return std::transform_reduce(section_->runs.begin(), section_->runs.end(), int64_t{0}, std::plus{},
                                 [&](const SortedRun& run) { return RunBytes(run, all_columns_, *state_); });
  }

  // Merges neighbouring runs into one: from the newest, which are the smallest, to the oldest, and no more than needed.
  Status SpillSurplusRuns() {
    std::vector<SortedRun>& runs = section_->runs;
    if (unspilled_ < unspillable_ + 2) unspilled_ = runs.size();
    int64_t surplus = OpenBytes() - state_->merge_bytes + RunBytes(runs[unspilled_ - 1], all_columns_, *state_);
    int64_t room = state_->merge_bytes;
    size_t first = unspilled_;
    for (; first > unspillable_; --first) {
      room -= RunBytes(runs[first - 1], true, *state_);
      if (unspilled_ - first >= 2 && (room < 0 || surplus <= 0)) break;
      surplus -= RunBytes(runs[first - 1], all_columns_, *state_);
    }
    ReadPlan part = plan_;
    part.fields = MergeInputs(plan_, *section_->rule);
    part.filter = KeyFilter(plan_.filter, *section_->rule);
    part.limit.reset();
    const auto begin = runs.begin() + static_cast<int64_t>(first);
    const auto end = runs.begin() + static_cast<int64_t>(unspilled_);
    part.sections = {{{begin, end}, folds_ ? FoldingFrom(UINT32_MAX, *section_->rule) : *section_->rule}};
    *begin = {LIMNO_TRY(SpillMerged(std::move(part), state_->context))};
    runs.erase(begin + 1, end);
    unspilled_ = first;
    return {};
  }

  void Start() {
    const auto count = std::ssize(section_->runs);
    // With many runs, larger key ranges keep the stretch of each one worth a call.
    const int64_t scale = std::clamp<int64_t>(count / 16, 1, 1 + (state_->merge_bytes / 8 / state_->batch_bytes));
    const Schema carried = folds_ ? MergeInputs(plan_, *section_->rule) : Schema{};
    merge_.emplace(plan_, *section_, kBatchRows * scale, state_->batch_bytes * scale, state_->context, carried);
    runs_ = std::vector<RunState>(count);
    most_held_rows_ = state_->merge_bytes / 16 / count;
    held_rows_ = std::min(plan_.limit.value_or(INT64_MAX), most_held_rows_);
  }

  // Ranges are folded by jobs of their own, while this one decodes the next.
  Result<Step> StartFold() {
    std::optional<KeyRange> range = LIMNO_TRY(merge_->NextRange());
    Step step{.last = !range};
    if (range) step.first.push_back(NewFoldJob(state_, section_, *std::move(range)));
    return step;
  }

  static void Release(RunState& run, Jobs& jobs) {
    if (run.pending) jobs.push_back(std::move(run.pending));
  }

  // Without an order to keep, each file is read by itself. A job for a whole block decodes no page twice, so
  // selections are held back until their block ends, unless memory or a limit asks for them sooner.
  void Collect(const Survivors& survivors, Jobs& jobs) {
    for (const auto& [index, source, block_end, rows] : survivors.pieces) {
      if (rows.range.size() == 0) continue;
      RunState& run = runs_[index];
      if (run.segment != &source->segment || run.block_end != block_end) Release(run, jobs);
      run.segment = &source->segment;
      run.block_end = block_end;
      if (!run.pending) run.pending = std::make_unique<SelectionJob>(state_, source, section_);
      run.pending->Add(rows);
      if (rows.range.end == block_end || run.pending->selected() >= held_rows_) Release(run, jobs);
    }
    if (!jobs.empty()) held_rows_ = std::min((held_rows_ * 2) + 1, most_held_rows_);
  }

  Result<Batch> Interleave(Survivors& survivors) {
    std::vector<Survivors::Piece>& pieces = survivors.pieces;
    std::vector<Batch> batches(pieces.size());
    // For a piece that the filter narrowed: where each of its rows went.
    std::vector<std::vector<uint32_t>> moved(pieces.size());
    const auto read_run = [&](size_t index) -> Status {
      for (auto& piece : std::ranges::equal_range(pieces, index, {}, &Survivors::Piece::run)) {
        if (piece.rows.range.size() == 0) continue;
        std::optional<SegmentReader>& reader = runs_[index].reader;
        if (!reader || reader->source() != piece.source) {
          reader.emplace(piece.source, plan_.fields, plan_.filter, plan_.filter_fields, state_->context);
        }
        const size_t i = &piece - pieces.data();
        const SelectedRows before = plan_.filter.KeepsAll() ? SelectedRows{} : piece.rows;
        batches[i] = LIMNO_TRY(reader->Read(piece.rows));
        moved[i].assign(before.view().count(), kDropped);
        for (uint32_t from = 0, to = 0; from < moved[i].size() && to < batches[i].rows; ++from) {
          if (before.OffsetAt(from) == piece.rows.OffsetAt(to)) moved[i][from] = to++;
        }
      }
      return {};
    };
    LIMNO_TRY(ParallelFor(state_->context, runs_.size(), read_run));

    std::vector<Batch> filled;
    std::vector<uint32_t> sources;
    for (Batch& batch : batches) {
      sources.push_back(filled.size());
      if (batch.rows > 0) filled.push_back(std::move(batch));
    }
    if (filled.size() <= 1) return filled.empty() ? Batch{} : filled[0];
    std::vector<RowRef> order = std::move(survivors.order);
    for (RowRef& row : order)
      row = {sources[row.source], moved[row.source].empty() ? row.row : moved[row.source][row.row]};
    if (!plan_.filter.KeepsAll()) std::erase_if(order, [](RowRef row) { return row.row == kDropped; });
    return GatheredRows(filled, order.empty() ? AllRows(filled) : std::move(order), state_->context).FetchAll();
  }

  static constexpr uint32_t kDropped = UINT32_MAX;

  std::shared_ptr<const ReadState> state_;
  const ReadPlan& plan_;
  std::shared_ptr<Section> section_;
  bool folds_;
  bool all_columns_;
  size_t unspillable_ = 0;
  /// The runs before this one have not been merged in the present round of spilling.
  size_t unspilled_ = 0;
  std::optional<KeyMerge> merge_;
  std::vector<RunState> runs_;
  int64_t held_rows_ = 0;
  int64_t most_held_rows_ = 0;
};

}  // namespace

std::unique_ptr<Job> NewMergeJob(std::shared_ptr<const ReadState> state, Section section) {
  return std::make_unique<MergeJob>(std::move(state), std::move(section));
}

}  // namespace limno
