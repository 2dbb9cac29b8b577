#include "table/probe.h"

#include <deque>

#include "base/tasks.h"
#include "table/segment_reader.h"

namespace limno {
namespace {

// The first row from `row` on whose key is not below `bound`. Near ones are found in few steps.
int64_t Gallop(const auto& keys, int64_t row, int64_t end, const auto& bound) {
  int64_t step = 1;
  for (; row + step <= end && keys[row + step - 1] < bound; step *= 2) row += step;
  while ((step /= 2) > 0) {
    if (row + step <= end && keys[row + step - 1] < bound) row += step;
  }
  return row;
}

// Walks through one run as the keys rise.
class RunCursor {
 public:
  RunCursor(const SortedRun& run, Fields key, const FileOptions& options, const Context& context)
      : unopened_(run), key_(key), options_(options), context_(context) {}

  /// `first` is the first of the key's columns, of which `wanted` is normalized.
  Status Find(const arrow::ArrayData& wanted, const arrow::ArrayData& first) {
    for (int64_t row = 0; row < wanted.length;) {
      if (!stored_ && !LIMNO_TRY(ReadFrom(ValueAt(first, row)))) return {};
      row = VisitKeys(wanted,
                      [&]<typename View>(View keys) { return Intersect(keys, row, wanted.length, View(*stored_)); });
      if (taken_ == stored_->length) stored_.reset();
    }
    return {};
  }

  std::map<std::string, DeletionVector>& found() { return found_; }

 private:
  int64_t Intersect(auto wanted, int64_t row, int64_t end, auto stored) {
    std::vector<uint32_t> hits;
    for (const int64_t count = stored_->length; row < end; ++row) {
      taken_ = Gallop(stored, taken_, count, wanted[row]);
      if (taken_ == count) break;
      if (stored[taken_] == wanted[row]) hits.push_back(rows_.OffsetAt(taken_));
    }
    if (!hits.empty()) found_[reader_->source()->segment.path].Add(RowSelection{rows_.range, hits});
    return row;
  }

  // Reads the next keys, passing over blocks that end before `least`. Returns false at the end of the run.
  Result<bool> ReadFrom(const Value& least) {
    // A filter holds zeros equal, and keeps no NaN.
    const bool prunes = !std::holds_alternative<double>(least);
    const Predicate reached =
        prunes ? Predicate{.op = Predicate::Op::kLess, .field_id = key_[0].id, .negated = true, .operand = least}
               : Predicate{};
    while (!stored_) {
      LIMNO_TRY(context_.CheckCancelled());
      if (!reader_) {
        if (unopened_.empty()) return false;
        reader_.emplace(LIMNO_TRY(OpenSegment::Open(unopened_[0], options_, context_)), key_, all_, Fields{}, context_);
        unopened_ = unopened_.subspan(1);
        rows_ = {};
        block_end_ = 0;
      }
      int64_t begin = rows_.range.end;
      if (begin == block_end_) {
        const std::vector<RowRange> blocks = LIMNO_TRY(reader_->source()->Blocks(reached, key_));
        const auto next = std::ranges::upper_bound(blocks, begin, {}, &RowRange::end);
        if (next == blocks.end()) {
          reader_.reset();
          continue;
        }
        begin = std::max(begin, next->begin);
        block_end_ = next->end;
      }
      rows_ = {{begin, std::min(begin + kBatchRows, block_end_)}};
      const Batch batch = LIMNO_TRY(reader_->Read(rows_));
      if (batch.rows > 0) stored_ = LIMNO_TRY(NormalizeKeys(key_, batch.columns, Direction::kAscending, context_));
    }
    taken_ = 0;
    return true;
  }

  std::span<const Segment> unopened_;
  Fields key_;
  const FileOptions& options_;
  const Context& context_;
  Predicate all_;
  std::optional<SegmentReader> reader_;
  int64_t block_end_ = 0;
  SelectedRows rows_;
  /// The keys of `rows_`, of which `taken_` lie below the keys still to come.
  Column stored_;
  int64_t taken_ = 0;
  std::map<std::string, DeletionVector> found_;
};

}  // namespace

Result<std::map<std::string, DeletionVector>> Probe(const BatchStream& keys, Fields key,
                                                    std::span<const SortedRun> runs, const FileOptions& options,
                                                    const Context& context) {
  std::deque<RunCursor> cursors;
  for (const SortedRun& run : runs) cursors.emplace_back(run, key, options, context);
  while (const std::optional<Batch> batch = LIMNO_TRY(keys())) {
    const Column wanted = LIMNO_TRY(NormalizeKeys(key, batch->columns, Direction::kAscending, context));
    LIMNO_TRY(
        ParallelFor(context, cursors.size(), [&](size_t i) { return cursors[i].Find(*wanted, *batch->columns[0]); }));
  }
  std::map<std::string, DeletionVector> found;
  for (RunCursor& cursor : cursors) found.merge(cursor.found());
  return found;
}

}  // namespace limno
