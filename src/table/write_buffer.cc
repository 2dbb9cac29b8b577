#include "table/write_buffer.h"

#include <algorithm>
#include <ranges>

#include "base/tasks.h"
#include "merge/fold.h"
#include "table/fold_job.h"
#include "table/gathered_rows.h"
#include "table/reader.h"

namespace limno {
namespace {

constexpr size_t kTierFanIn = 64;
// What listing and sorting a row take, and what a column takes apart from its values.
constexpr int64_t kRowOverhead = 8;
constexpr int64_t kSortOverhead = 48;
constexpr int64_t kColumnOverhead = 400;
constexpr int64_t kOpenWriterBytes = 32 << 20;
// A batch of this many rows makes pages of its own.
constexpr int64_t kDirectRows = 16 << 10;
// Spill files keep every row of a key for the one fold at the end, but those of a key must fit in memory together.
// So many are folded early, as they would be in commits of their own.
constexpr uint32_t kMostSpilledVersions = 4096;

RowSink SinkOf(RowOutput& output) {
  return [&output](const RowSource& rows) { return output.Write(rows); };
}

// A stretch of keys at a time, so that the rows are not all copied at once.
Status WriteFolded(const Fold& fold, Fields fields, std::span<const Batch> batches, const Groups& groups,
                   const RowSink& sink, const Context& context) {
  const int64_t row_bytes = GatheredRows(batches, {}, context).row_bytes();
  const int64_t step =
      std::clamp<int64_t>(std::min<int64_t>(context.memory_limit() / 32, 32 << 20) / row_bytes, 1, 256 << 10);
  for (auto begin = groups.starts.begin(), end = begin; begin + 1 != groups.starts.end(); begin = end) {
    end = std::lower_bound(begin, groups.starts.end() - 1, *begin + step);
    const auto folded = groups.folded.begin() + (begin - groups.starts.begin());
    Groups part{
        {groups.rows.begin() + *begin, groups.rows.begin() + *end}, {begin, end + 1}, {folded, folded + (end - begin)}};
    for (uint32_t& start : part.starts) start -= *begin;
    LIMNO_TRY(sink(BatchSource(LIMNO_TRY(fold.Apply(fields, batches, part, fields, context)))));
  }
  return {};
}

}  // namespace

int ConcurrentWrites(size_t count, const Context& context) {
  const int64_t fitting = std::min<int64_t>(context.threads(), context.memory_limit() / (128 << 20));
  return static_cast<int>(std::max<int64_t>(std::min<int64_t>(fitting, count), 1));
}

int64_t BlockBytes(int writers, const Context& context) {
  return std::clamp<int64_t>(context.memory_limit() / 8 / writers, 256 << 10, FileOptions{}.block_bytes);
}

WriteBuffer::WriteBuffer(Options options, Context context)
    : options_(std::move(options)), context_(std::move(context)), spill_rule_(options_.rule) {
  if (spill_rule_ && spill_rule_->fold) spill_rule_ = FoldingFrom(kMostSpilledVersions, *spill_rule_);
  // Sorting gains from a larger buffer, as long as positions in it fit in 31 bits.
  const int64_t most = options_.rule ? int64_t{16} << 30 : std::min<int64_t>(context_.memory_limit() / 4, 128 << 20);
  limit_ = std::min({options_.bytes, context_.memory_limit() / 2 / options_.sharers, most});
}

Status WriteBuffer::Add(const Batch& batch, std::span<const uint32_t> destinations) {
  if (options_.rule && options_.rule->fold) LIMNO_TRY(options_.rule->fold->CheckRetractions(options_.fields, batch));
  if (bytes_ > limit_) LIMNO_TRY(MakeRoom());
  destinations_.resize(std::max<size_t>(destinations_.size(), std::ranges::max(destinations) + 1));
  if (Destination& only = destinations_[destinations[0]]; destinations.size() == 1 && batch.rows >= kDirectRows) {
    LIMNO_TRY(KeepOpen(destinations[0]));
    if (only.output != nullptr && !only.rows.empty()) LIMNO_TRY(Drain(only, SinkOf(*only.output)));
    if (only.output != nullptr) return only.output->Write(BatchSource(batch));
  }
  Held& held = held_.emplace_back(batch);
  bytes_ += BytesOf(batch) + (batch.rows * kRowOverhead) + (std::ssize(batch.columns) * kColumnOverhead);
  if (options_.rule) {
    held.versions = LIMNO_TRY(VersionsOf(*options_.rule, options_.fields, batch, context_));
    bytes_ += BytesOf({0, held.versions.ranks}) + BytesOf({0, {held.versions.key}}) + (batch.rows * kSortOverhead);
  }
  const auto source_in = [&](Destination& destination) {
    if (destination.sources.empty() || destination.sources.back() != &held) destination.sources.push_back(&held);
    return static_cast<uint32_t>(destination.sources.size() - 1);
  };
  if (destinations.size() == 1) {
    Destination& destination = destinations_[destinations[0]];
    const uint32_t source = source_in(destination);
    destination.rows.resize(destination.rows.size() + batch.rows);
    RowRef* rows = &destination.rows.back() + 1 - batch.rows;
    for (uint32_t row = 0; row < batch.rows; ++row) rows[row] = {source, row};
    return {};
  }
  for (uint32_t row = 0; row < batch.rows; ++row) {
    Destination& destination = destinations_[destinations[row]];
    destination.rows.push_back({source_in(destination), row});
  }
  return {};
}

Status WriteBuffer::Drain(Destination& destination, const RowSink& sink, bool spilling) const {
  std::vector<RowRef> rows = std::move(destination.rows);
  std::vector<Batch> batches;
  std::vector<const Versions*> versions;
  for (const Held* held : std::exchange(destination.sources, {})) {
    batches.push_back(held->batch);
    versions.push_back(&held->versions);
  }
  const std::optional<MergeRule>& rule = spilling ? spill_rule_ : options_.rule;
  if (rule && rule->fold) {
    Groups groups = GroupRows(*rule, versions, std::exchange(rows, {}));
    if (std::ranges::contains(groups.folded, 1)) {
      return WriteFolded(*rule->fold, options_.fields, batches, groups, sink, context_);
    }
    rows = std::move(groups.rows);
  } else if (rule) {
    rows = SelectNewest(*rule, versions, rows);
  }
  return sink(GatheredRows(batches, std::move(rows), context_));
}

Status WriteBuffer::Spill(Destination& destination) const {
  const auto produce = [&](const RowSink& sink) { return Drain(destination, sink, true); };
  destination.spills.emplace_back(LIMNO_TRY(limno::Spill(options_.fields, produce, context_)), 0);
  return {};
}

ReadPlan WriteBuffer::SpillPlan(std::span<const std::pair<Segment, int>> spills, std::optional<MergeRule> rule,
                                int sharers) const {
  Section section{.rule = std::move(rule)};
  for (const Segment& segment : spills | std::views::keys) section.runs.push_back({segment});
  FoldEvenOneRun(section);
  return {.fields = options_.fields,
          .sections = {std::move(section)},
          .retractions = Retractions::kKeep,
          .ordered = true,
          .sharers = sharers * options_.sharers};
}

Status WriteBuffer::MergeFullTiers(Destination& destination) const {
  auto& spills = destination.spills;
  while (spills.size() >= kTierFanIn && spills[spills.size() - kTierFanIn].second == spills.back().second) {
    const int tier = spills.back().second + 1;
    Segment merged = LIMNO_TRY(SpillMerged(SpillPlan(std::span(spills).last(kTierFanIn), spill_rule_, 1), context_));
    spills.resize(spills.size() - kTierFanIn);
    spills.emplace_back(std::move(merged), tier);
  }
  return {};
}

Status WriteBuffer::KeepOpen(uint32_t index) {
  Destination& destination = destinations_[index];
  const int64_t most = std::clamp<int64_t>(context_.memory_limit() / 4 / options_.sharers / kOpenWriterBytes, 1, 64);
  if (options_.rule || destination.output != nullptr || !destination.spills.empty() || open_outputs_ >= most) return {};
  // The first output is often the only one.
  const int64_t block_bytes = BlockBytes(options_.sharers, context_);
  destination.output =
      LIMNO_TRY(options_.open(index, open_outputs_++ == 0 ? block_bytes : std::min(block_bytes, kOpenWriterBytes)));
  return {};
}

Status WriteBuffer::MakeRoom() {
  for (uint32_t i = 0; i < destinations_.size(); ++i) {
    if (!destinations_[i].rows.empty()) LIMNO_TRY(KeepOpen(i));
  }
  const auto empty = [&](size_t i) -> Status {
    Destination& destination = destinations_[i];
    if (destination.rows.empty()) return {};
    return destination.output == nullptr ? Spill(destination) : Drain(destination, SinkOf(*destination.output));
  };
  LIMNO_TRY(ParallelFor(context_, destinations_.size(), empty, ConcurrentWrites(destinations_.size(), context_)));
  held_.clear();
  bytes_ = 0;
  for (Destination& destination : destinations_) LIMNO_TRY(MergeFullTiers(destination));
  return {};
}

Status WriteBuffer::Finish() {
  // Merging spill files needs the memory that the batches hold.
  if (std::ranges::any_of(destinations_, [](const Destination& d) { return !d.spills.empty(); })) LIMNO_TRY(MakeRoom());
  const int width = ConcurrentWrites(destinations_.size(), context_);
  const auto finish = [&](size_t i) -> Status {
    Destination& destination = destinations_[i];
    if (destination.output == nullptr) {
      if (destination.rows.empty() && destination.spills.empty()) return {};
      destination.output = LIMNO_TRY(options_.open(i, BlockBytes(width * options_.sharers, context_)));
    }
    const RowSink sink = SinkOf(*destination.output);
    if (!destination.spills.empty()) {
      LIMNO_TRY(ReadInto(SpillPlan(std::exchange(destination.spills, {}), options_.rule, width), sink, context_));
    }
    if (!destination.rows.empty()) LIMNO_TRY(Drain(destination, sink));
    return destination.output->Finish();
  };
  LIMNO_TRY(ParallelFor(context_, destinations_.size(), finish, width));
  held_.clear();
  return {};
}

}  // namespace limno
