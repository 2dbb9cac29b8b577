#include "table/carried_rows.h"

#include <algorithm>
#include <mutex>

#include "base/tasks.h"
#include "table/deletes.h"
#include "table/digest.h"
#include "table/write_buffer.h"

namespace limno {
namespace {

// A place is a file's number above this many bits of a position in it.
constexpr int kPositionBits = 40;

template <typename T>
Column WordColumn(std::vector<T> words) {
  const int64_t rows = std::ssize(words);
  return arrow::ArrayData::Make(arrow::int64(), rows, {nullptr, arrow::Buffer::FromVector(std::move(words))}, 0);
}

// Takes the two hashes and the place of each row, sorted, so that a row's removed copies come before its added ones.
class Pairing final : public RowOutput {
 public:
  Pairing(int64_t removed_files, std::vector<DeletionVector>& paired)
      : first_added_(removed_files << kPositionBits), paired_(paired) {}

  Status Write(const RowSource& rows) override {
    for (int64_t begin = 0; begin < rows.rows(); begin += kBatchRows) {
      const RowRange range{begin, std::min(begin + kBatchRows, rows.rows())};
      std::array<Column, 3> columns;
      for (size_t i = 0; i < columns.size(); ++i) columns[i] = LIMNO_TRY(rows.Fetch(i, range));
      Record(Pair(columns));
    }
    return {};
  }

  Status Finish() override { return {}; }

 private:
  std::vector<int64_t> Pair(const std::array<Column, 3>& columns) {
    const auto* high = columns[0]->GetValues<int64_t>(1);
    const auto* low = columns[1]->GetValues<int64_t>(1);
    const auto* places = columns[2]->GetValues<int64_t>(1);
    std::vector<int64_t> found;
    for (int64_t row = 0; row < columns[0]->length; ++row) {
      if (const std::pair hash(high[row], low[row]); std::exchange(hash_, hash) != hash) waiting_.clear();
      if (places[row] < first_added_) {
        waiting_.push_back(places[row]);
      } else if (!waiting_.empty()) {
        found.insert(found.end(), {waiting_.back(), places[row]});
        waiting_.pop_back();
      }
    }
    return found;
  }

  void Record(std::vector<int64_t> places) {
    std::ranges::sort(places);
    for (size_t begin = 0, end = 0; begin < places.size(); begin = end) {
      const int64_t file = places[begin] >> kPositionBits;
      for (; end < places.size() && places[end] >> kPositionBits == file; ++end) places[end] -= file << kPositionBits;
      paired_[file].Add(std::span(places).subspan(begin, end - begin));
    }
  }

  int64_t first_added_;
  std::vector<DeletionVector>& paired_;
  std::pair<int64_t, int64_t> hash_;
  /// The removed rows of that hash that have no partner yet.
  std::vector<int64_t> waiting_;
};

class CarriedRows final : public Deletes {
 public:
  CarriedRows(std::span<const Segment> files, size_t removed, Schema fields, FileOptions options)
      : files_(std::from_range, files), removed_(removed), fields_(std::move(fields)), options_(std::move(options)) {
    for (size_t i = 0; i < files.size(); ++i) numbers_[files[i].name] = i;
  }

  Status AddTo(DeletionVector& positions, const std::shared_ptr<const OpenSegment>& file,
               const Context& context) const override {
    {
      const std::lock_guard lock(mutex_);
      if (!found_) found_ = Find(context);
    }
    LIMNO_TRY(*found_);
    positions.Add(paired_[numbers_.at(file->segment.name)]);
    return {};
  }

 private:
  Status Find(const Context& context) const {
    paired_.resize(files_.size());
    Pairing pairing(static_cast<int64_t>(removed_), paired_);
    const DataType word{.id = TypeId::kBigInt, .nullable = false};
    const Schema sorted{{0, "high", word}, {1, "low", word}, {2, "place", word}};
    WriteBuffer buffer(
        {.fields = sorted,
         .rule = MergeRule{.key = sorted},
         .open = [&](uint32_t /*destination*/, int64_t /*block_bytes*/) { return Result<RowOutput*>(&pairing); },
         .sharers = 2 * context.threads()},
        context);
    std::mutex adding;
    LIMNO_TRY(ParallelFor(context, files_.size(), [&](size_t i) -> Status {
      const auto add = [&](const SelectedRows& rows, const Batch& batch) {
        std::vector<int64_t> places(batch.rows);
        const int64_t first = (static_cast<int64_t>(i) << kPositionBits) + rows.range.begin;
        for (uint32_t row = 0; row < batch.rows; ++row) places[row] = first + rows.OffsetAt(row);
        const Batch hashed{
            batch.rows,
            {WordColumn(HashRows(batch, 1)), WordColumn(HashRows(batch, 2)), WordColumn(std::move(places))}};
        const std::lock_guard lock(adding);
        return buffer.Add(hashed, std::array{uint32_t{0}});
      };
      const auto source = LIMNO_TRY(OpenSegment::Open(files_[i], options_, context));
      for (const RowRange block : LIMNO_TRY(source->Blocks({}, {})))
        LIMNO_TRY(ReadBlock(source, block, fields_, add, context));
      return {};
    }));
    return buffer.Finish();
  }

  std::vector<Segment> files_;
  size_t removed_;
  Schema fields_;
  FileOptions options_;
  std::map<std::string, size_t> numbers_;

  mutable std::mutex mutex_;
  mutable std::optional<Status> found_;
  mutable std::vector<DeletionVector> paired_;
};

}  // namespace

void CancelCarriedRows(std::span<Segment> files, size_t removed, Schema fields, FileOptions options) {
  const auto carried = std::make_shared<const CarriedRows>(files, removed, std::move(fields), std::move(options));
  for (Segment& file : files) file.deletes.push_back(carried);
}

}  // namespace limno
