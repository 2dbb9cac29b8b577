#include "paimon/buckets/key_join.h"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "base/tasks.h"
#include "merge/key_table.h"
#include "paimon/buckets/partition_numbers.h"
#include "paimon/buckets/stored_rows.h"
#include "paimon/metadata/binary_row.h"
#include "table/reader.h"

namespace limno::paimon {
namespace {

// Two sorts, the reading of keys and the writing of rows.
constexpr int kSharers = 4;
constexpr int64_t kMostJoinedRows = 64 << 10;
constexpr std::array kOnlyDestination{uint32_t{0}};

}  // namespace

const Field& PlaceField() {
  static const Field kField{INT32_MAX - 32, "_KEY_PLACE", {.id = TypeId::kInt, .nullable = false}};
  return kField;
}

Schema PrimaryKeyOf(const TableSchema& schema) {
  Schema key = schema.key;
  for (const Field& field : schema.partition) {
    if (std::ranges::contains(schema.primary_key, field.name)) key.push_back(field);
  }
  return key;
}

Status ReadLiveKeys(SnapshotFiles& files, const std::function<Result<bool>(const DataFile&)>& wanted,
                    const std::function<Status(const Batch& keys, KeyPlace place)>& sink) {
  const Store& store = files.store();
  std::vector<std::pair<KeyPlace, ReadPlan>> reads;
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    const DeletionVectors deleted = LIMNO_TRY(DeletionVectorsOf(store, *partition));
    for (const auto& [bucket, entries] : partition->buckets) {
      Files kept;
      for (const File& entry : entries) {
        if (LIMNO_TRY(wanted(entry->file))) kept.push_back(entry);
      }
      if (kept.empty()) continue;
      reads.emplace_back(KeyPlace{partition, bucket}, ReadPlan{.fields = PrimaryKeyOf(store.schema())});
      LIMNO_TRY(AddMerged(store, *partition, kept, deleted, reads.back().second));
    }
  }
  const int width = ConcurrentWrites(reads.size(), store.context());
  std::mutex mutex;
  const auto read = [&](size_t i) -> Status {
    auto& [place, plan] = reads[i];
    plan.sharers = width * kSharers;
    const std::unique_ptr<JobStream> stream = Read(std::move(plan), store.context());
    while (const std::optional<Batch> keys = LIMNO_TRY(stream->Next())) {
      const std::scoped_lock lock(mutex);
      LIMNO_TRY(sink(*keys, place));
    }
    return {};
  };
  return ParallelFor(store.context(), reads.size(), read, width);
}

KeyJoin::KeyJoin(SnapshotFiles& files, Schema fields)
    : files_(files),
      context_(files.store().context()),
      fields_(std::move(fields)),
      key_(PrimaryKeyOf(files.store().schema())),
      sorter_({.fields = fields_,
               .rule = MergeRule{.key = key_, .distinct = false},
               .open = [this](uint32_t, int64_t) -> RowOutput* { return this; },
               .sharers = kSharers / 2},
              context_) {}

Result<Column> KeyJoin::KeysOf(const Batch& rows, Fields fields) const {
  return NormalizeKeys(key_, ColumnsOf(rows, fields, key_), Direction::kAscending, context_);
}

std::pair<size_t, uint64_t> KeyJoin::FilterBits(uint64_t hash) const {
  const auto bit = [hash](int shift) { return uint64_t{1} << ((hash >> shift) % 64); };
  return {((hash >> 32) * filter_.size()) >> 32, bit(26) | bit(20) | bit(14)};
}

Status KeyJoin::Add(const Batch& rows) {
  filter_.resize(std::clamp<int64_t>(context_.memory_limit() / 512, 1 << 10, 1 << 19));
  for (const uint64_t hash : HashKeys(*LIMNO_TRY(KeysOf(rows, fields_)))) {
    const auto [word, bits] = FilterBits(hash);
    filter_[word] |= bits;
  }
  bounds_.Add(*rows.columns[PositionOf(fields_, key_[0].id)]);
  return sorter_.Add(rows, kOnlyDestination);
}

Result<bool> KeyJoin::MayHoldKeys(const DataFile& file) const {
  const ColumnStats bounds = bounds_.stats();
  if (IsNull(bounds.min) || IsNull(bounds.max) || std::holds_alternative<double>(bounds.min)) return true;
  return Compare(LIMNO_TRY(DecodeField(file.min_key, 0, key_[0].type)), bounds.max) <= 0 &&
         Compare(LIMNO_TRY(DecodeField(file.max_key, 0, key_[0].type)), bounds.min) >= 0;
}

Status KeyJoin::SortStoredKeys() {
  const Schema fields = UnionOf(key_, std::array{PlaceField()});
  std::unique_ptr<SpillWriter> spill;
  const auto open = [&](uint32_t, int64_t block_bytes) -> Result<RowOutput*> {
    spill = LIMNO_TRY(SpillWriter::Open(fields, block_bytes, context_));
    return spill.get();
  };
  WriteBuffer sorter(
      {.fields = fields, .rule = MergeRule{.key = key_, .distinct = false}, .open = open, .sharers = kSharers},
      context_);
  const auto add = [&](const Batch& keys, KeyPlace place) -> Status {
    const std::vector<uint64_t> hashes = HashKeys(*LIMNO_TRY(KeysOf(keys, key_)));
    std::vector<uint32_t> likely;
    for (uint32_t row = 0; row < hashes.size(); ++row) {
      if (const auto [word, bits] = FilterBits(hashes[row]); (filter_[word] & bits) == bits) likely.push_back(row);
    }
    if (likely.empty()) return {};
    Batch rows = LIMNO_TRY(Take(keys, likely, context_));
    rows.columns.push_back(LIMNO_TRY(Repeat(int64_t{std::ssize(places_)}, PlaceField().type, rows.rows, context_)));
    places_.push_back(place);
    return sorter.Add(rows, kOnlyDestination);
  };
  LIMNO_TRY(ReadLiveKeys(files_, std::bind_front(&KeyJoin::MayHoldKeys, this), add));
  LIMNO_TRY(sorter.Finish());
  ReadPlan plan{.fields = fields, .ordered = true, .sharers = kSharers};
  if (spill) plan.Add(spill->segment());
  stored_ = [stream = std::shared_ptr(Read(std::move(plan), context_))] { return stream->Next(); };
  return NextStored();
}

Status KeyJoin::NextStored() {
  const std::optional<Batch> batch = LIMNO_TRY(stored_());
  stored_keys_ = batch ? LIMNO_TRY(KeysOf(*batch, key_)) : nullptr;
  stored_places_ = batch ? batch->columns.back() : nullptr;
  stored_row_ = 0;
  return {};
}

template <typename View>
Status KeyJoin::Match(View keys, Joined& joined) {
  const bool continues = previous_keys_ && View(*previous_keys_)[previous_keys_->length - 1] == keys[0];
  for (uint32_t row = 0; row < joined.rows.rows; ++row) {
    if (row == 0 ? continues : keys[row] == keys[row - 1]) continue;
    const auto begin = static_cast<uint32_t>(joined.places.size());
    while (stored_keys_) {
      const auto order = View(*stored_keys_)[stored_row_] <=> keys[row];
      if (order > 0) break;
      if (order == 0) joined.places.push_back(places_[stored_places_->GetValues<int32_t>(1)[stored_row_]]);
      if (++stored_row_ == stored_keys_->length) LIMNO_TRY(NextStored());
    }
    joined.keys.push_back({row, begin, static_cast<uint32_t>(joined.places.size())});
  }
  return {};
}

Status KeyJoin::Write(const RowSource& rows) {
  const int64_t step = std::clamp<int64_t>(context_.memory_limit() / 64 / rows.row_bytes(), 1, kMostJoinedRows);
  for (int64_t begin = 0; begin < rows.rows(); begin += step) {
    const RowRange range{begin, std::min(begin + step, rows.rows())};
    Joined joined{.rows = {range.size(), std::vector<Column>(fields_.size())}};
    const auto fetch = [&](size_t i) -> Status {
      joined.rows.columns[i] = LIMNO_TRY(rows.Fetch(i, range));
      return {};
    };
    LIMNO_TRY(ParallelFor(context_, fields_.size(), fetch));
    const Column keys = LIMNO_TRY(KeysOf(joined.rows, fields_));
    LIMNO_TRY(VisitKeys(*keys, [&](auto view) { return Match(view, joined); }));
    previous_keys_ = keys;
    LIMNO_TRY(sink_(joined));
  }
  return {};
}

Status KeyJoin::Join(Sink sink) {
  if (filter_.empty()) return {};
  sink_ = std::move(sink);
  LIMNO_TRY(SortStoredKeys());
  return sorter_.Finish();
}

}  // namespace limno::paimon
