#include "table/key_merge.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/tasks.h"
#include "model/value_set.h"

namespace limno {
namespace {

int64_t RowsOf(const SortedRun& run) {
  return std::transform_reduce(run.begin(), run.end(), int64_t{0}, std::plus{}, std::mem_fn(&Segment::rows));
}

bool Rises(const arrow::ArrayData& column) {
  return VisitKeys(column, [rows = column.length](auto keys) {
    int64_t falls = 0;
    for (int64_t row = 1; row < rows; ++row) falls += keys[row] <= keys[row - 1];
    return falls == 0;
  });
}

}  // namespace

Predicate IsAdd(const Field& kind) {
  std::vector<Value> adds{int64_t{std::to_underlying(RowKind::kInsert)},
                          int64_t{std::to_underlying(RowKind::kUpdateAfter)}};
  return {.op = Predicate::Op::kIn, .field_id = kind.id, .set = std::make_shared<ValueSet>(std::move(adds))};
}

Predicate KeyFilter(const Predicate& filter, const MergeRule& rule) {
  return Restrict(filter, [&](int32_t id) { return FindField(rule.key, id) != nullptr; });
}

KeyMerge::KeyMerge(const ReadPlan& plan, const Section& section, int64_t range_rows, int64_t range_bytes,
                   Context context, Fields carried)
    : plan_(plan),
      rule_(*section.rule),
      range_rows_(range_rows),
      range_bytes_(range_bytes),
      context_(std::move(context)),
      inputs_(rule_.Inputs()),
      fields_(std::make_shared<const Schema>(UnionOf(inputs_, carried))),
      filter_(KeyFilter(plan.filter, rule_)),
      runs_(section.runs.size()) {
  if (rule_.kind && plan.retractions == Retractions::kIgnore) {
    filter_ = Combine(Predicate::Op::kAnd, {filter_, IsAdd(*rule_.kind)});
  }
  double total = 1;
  for (const SortedRun& run : section.runs) total += RowsOf(run);
  for (size_t i = 0; i < runs_.size(); ++i) {
    runs_[i].unopened = section.runs[i];
    // A small run may be the densest in some range of keys.
    runs_[i].share = std::max(RowsOf(section.runs[i]) / total, 0.5 / runs_.size());
  }
}

Status KeyMerge::OpenNext(Run& run) {
  auto source = LIMNO_TRY(OpenSegment::Open(run.unopened.front(), plan_.file_options, context_));
  run.unopened = run.unopened.subspan(1);
  run.blocks.append_range(LIMNO_TRY(source->Blocks(filter_, inputs_)));
  run.quota = std::max<int64_t>(1, run.share * std::min(range_rows_, range_bytes_ / source->file->row_bytes()));
  run.reader = std::make_unique<SegmentReader>(std::move(source), *fields_, filter_, inputs_, context_);
  return {};
}

Status KeyMerge::ReadChunk(Run& run) {
  constexpr int64_t kFewestRows = 4096;
  RowRange& block = run.blocks.front();
  const int64_t count = std::min(block.size(), std::max(run.quota, std::min(16 * run.quota, kFewestRows)));
  Chunk chunk{run.reader->source(), block.end, {{block.begin, block.begin + count}}};
  block.begin += count;
  if (block.size() == 0) run.blocks.pop_front();

  const Batch& batch = chunk.batch = LIMNO_TRY(run.reader->Read(chunk.rows));
  if (run.blocks.empty()) run.reader.reset();
  if (batch.rows == 0) return {};
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].type.nullable || batch.columns[i]->GetNullCount() == 0) continue;
    return Corrupt("{} lacks values of the column \"{}\"", chunk.source->segment.path, inputs_[i].name);
  }
  chunk.versions = LIMNO_TRY(VersionsOf(rule_, inputs_, batch, context_));
  if (rule_.distinct && !chunk.source->segment.spill && !Rises(*chunk.versions.key)) {
    return Corrupt("{} is not sorted by key", chunk.source->segment.path);
  }
  run.chunks.push_back(std::move(chunk));
  return {};
}

// Afterwards the run holds its quota of keys, or all that it has left.
Status KeyMerge::Fill(Run& run) {
  while (!run.chunks.empty() && run.chunks.front().left() == 0) run.chunks.pop_front();
  const auto held = [&] {
    return std::transform_reduce(run.chunks.begin(), run.chunks.end(), int64_t{0}, std::plus{},
                                 std::mem_fn(&Chunk::left));
  };
  // Many chunks come of small files, each of which is kept open.
  while (held() < run.quota && run.chunks.size() < 3 && run.has_unread()) {
    LIMNO_TRY(context_.CheckCancelled());
    LIMNO_TRY(run.blocks.empty() ? OpenNext(run) : ReadChunk(run));
  }
  return {};
}

// A spill file can hold a key many times, and a fold needs them all at once.
Status KeyMerge::ReadPast(Run& run, const Bound& bound) {
  while (run.has_unread() && run.chunks.back().source->segment.spill &&
         bound.Admits(run.chunks.back(), run.chunks.back().batch.rows - 1)) {
    LIMNO_TRY(run.blocks.empty() ? OpenNext(run) : ReadChunk(run));
  }
  return {};
}

// No run has to pass its quota to reach it.
KeyMerge::Bound KeyMerge::NextBound() const {
  Bound bound;
  for (const Run& run : runs_) {
    for (int64_t wanted = run.quota; const Chunk& chunk : run.chunks) {
      const int64_t row = chunk.taken + std::min(wanted, chunk.left()) - 1;
      wanted -= chunk.left();
      if (wanted > 0 && (&chunk != &run.chunks.back() || !run.has_unread())) continue;
      if (bound.Admits(chunk, row)) bound = {chunk.versions.key.get(), row};
      break;
    }
  }
  return bound;
}

Result<std::vector<KeyMerge::Stretch>> KeyMerge::TakeKeyRange() {
  const auto fill = [&](size_t run) { return Fill(runs_[run]); };
  LIMNO_TRY(ParallelFor(context_, runs_.size(), fill, fields_->size() > inputs_.size() ? 0 : 1));
  const Bound bound = NextBound();
  std::vector<Stretch> stretches;
  for (size_t run = 0; run < runs_.size(); ++run) {
    if (rule_.fold) LIMNO_TRY(ReadPast(runs_[run], bound));
    for (Chunk& chunk : runs_[run].chunks) {
      const auto rows = std::views::iota(chunk.taken, chunk.batch.rows);
      const auto within = [&](int64_t row) { return bound.Admits(chunk, row); };
      const int64_t count = std::ranges::partition_point(rows, within) - rows.begin();
      if (count > 0) stretches.push_back({run, &chunk, {chunk.taken, chunk.taken + count}});
      chunk.taken += count;
      if (chunk.left() > 0) break;
    }
  }
  return stretches;
}

Survivors KeyMerge::Decide(std::span<const Stretch> stretches) {
  std::vector<const Versions*> sources;
  std::vector<const int8_t*> kinds;
  size_t total = 0;
  for (const Stretch& stretch : stretches) {
    sources.push_back(&stretch.chunk->versions);
    if (rule_.kind && plan_.retractions == Retractions::kApply) {
      kinds.push_back(stretch.chunk->batch.columns[PositionOf(inputs_, rule_.kind->id)]->GetValues<int8_t>(1));
    }
    total += stretch.rows.size();
  }
  std::vector<RowRef> rows(total);
  RowRef* next = rows.data();
  for (uint32_t source = 0; source < stretches.size(); ++source) {
    const RowRange range = stretches[source].rows;
    for (int64_t row = range.begin; row < range.end; ++row) *next++ = {source, static_cast<uint32_t>(row)};
  }
  const bool one_run = stretches.front().run == stretches.back().run;
  if (!one_run) rows = SelectNewest(rule_, sources, rows);
  if (!kinds.empty()) std::erase_if(rows, [&](RowRef row) { return IsRetraction(kinds[row.source][row.row]); });

  Survivors survivors;
  survivors.pieces.reserve(stretches.size());
  struct Filling {
    uint32_t* rows;
    uint32_t count;
  };
  std::vector<Filling> fillings;
  for (const Stretch& stretch : stretches) {
    auto& piece = survivors.pieces.emplace_back(stretch.run, stretch.chunk->source, stretch.chunk->block_end);
    piece.rows.offsets.resize(stretch.rows.size());
    fillings.push_back({piece.rows.offsets.data(), 0});
  }
  for (RowRef& row : rows) {
    Filling& filling = fillings[row.source];
    filling.rows[filling.count] = row.row;
    row.row = filling.count++;
  }
  for (size_t i = 0; i < stretches.size(); ++i) {
    const SelectedRows& chunk = stretches[i].chunk->rows;
    auto& [range, offsets] = survivors.pieces[i].rows;
    offsets.resize(fillings[i].count);
    if (offsets.empty()) continue;
    const uint32_t first = chunk.OffsetAt(offsets.front());
    range = {chunk.range.begin + first, chunk.range.begin + chunk.OffsetAt(offsets.back()) + 1};
    if (range.size() == std::ssize(offsets)) offsets.clear();
    for (uint32_t& offset : offsets) offset = chunk.OffsetAt(offset) - first;
  }
  if (plan_.ordered && !one_run) survivors.order = std::move(rows);
  return survivors;
}

Result<std::optional<Survivors>> KeyMerge::Next() {
  const std::vector<Stretch> stretches = LIMNO_TRY(TakeKeyRange());
  if (stretches.empty()) return std::nullopt;
  return Decide(stretches);
}

Result<std::optional<KeyRange>> KeyMerge::NextRange() {
  KeyRange range{fields_};
  for (const Stretch& stretch : LIMNO_TRY(TakeKeyRange())) {
    const auto slice = [&](Column& column) { column = column->Slice(stretch.rows.begin, stretch.rows.size()); };
    Batch& batch = range.batches.emplace_back(stretch.rows.size(), stretch.chunk->batch.columns);
    Versions& versions = range.versions.emplace_back(stretch.chunk->versions);
    std::ranges::for_each(batch.columns, slice);
    std::ranges::for_each(versions.ranks, slice);
    slice(versions.key);
    range.settled.push_back(stretch.chunk->source->segment.settled);
  }
  if (range.batches.empty()) return std::nullopt;
  return range;
}

}  // namespace limno
