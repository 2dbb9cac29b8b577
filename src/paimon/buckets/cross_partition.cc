#include "paimon/buckets/cross_partition.h"

#include <algorithm>
#include <ranges>

#include "paimon/buckets/bucket_writer.h"
#include "paimon/buckets/stored_rows.h"
#include "table/reader.h"

namespace limno::paimon {

KeyPlacer::KeyPlacer(SnapshotFiles& base, const BucketOptions& options, int32_t writer_number, int32_t writer_count)
    : base_(base),
      schema_(base.store().schema()),
      context_(base.store().context()),
      shares_(schema_, options, "", writer_count),
      writer_number_(writer_number),
      join_(base, RowFields(schema_, false)),
      numbers_(schema_, context_) {}

Status KeyPlacer::Add(Batch rows, Column kinds) {
  rows.columns.push_back(kinds ? std::move(kinds) : LIMNO_TRY(Inserts(rows.rows, context_)));
  return join_.Add(rows);
}

void KeyPlacer::Placed::Add(uint32_t row, Spot spot) {
  rows.push_back(row);
  partitions.push_back({spot.partition, 0});
  buckets.push_back(spot.bucket);
}

Status KeyPlacer::LearnPartitions() {
  while (known_.size() < numbers_.size()) {
    const Partition* partition = LIMNO_TRY(base_.Find(numbers_.row(known_.size())));
    Known& known = known_.emplace_back(BucketFiller(schema_, *partition, shares_, writer_number_));
    for (size_t i = 0; i < schema_.partition.size(); ++i) {
      known.columns.push_back(LIMNO_TRY(Repeat(partition->values[i], schema_.partition[i].type, 1, context_)));
    }
  }
  return {};
}

void KeyPlacer::PlaceRow(uint32_t row, uint32_t partition, Placed& placed) {
  const MergeEngine engine = schema_.options.merge_engine;
  const auto own = std::ranges::find(spots_, partition, &Spot::partition);
  if (engine != MergeEngine::kDeduplicate && !spots_.empty()) {
    placed.altered |= own == spots_.end();
    if (own != spots_.end() || engine != MergeEngine::kFirstRow)
      placed.Add(row, own == spots_.end() ? spots_[0] : *own);
    return;
  }
  const Spot spot = own != spots_.end() ? *own : Spot{partition, known_[partition].filler.Next(new_keys_++)};
  for (auto other = spots_.begin(); other != spots_.end(); ++other) {
    if (other == own) continue;
    placed.altered = true;
    placed.deletes.push_back(placed.rows.size());
    placed.Add(row, *other);
  }
  placed.Add(row, spot);
  spots_.assign(1, spot);
}

Result<KeyPlacer::Placed> KeyPlacer::Place(const KeyJoin::Joined& joined) {
  const std::vector<uint32_t> partitions = LIMNO_TRY(numbers_.Of(joined.rows, schema_.fields));
  std::vector<Spot> stored;
  stored.reserve(joined.places.size());
  for (const Partition* last = nullptr; const auto [partition, bucket] : joined.places) {
    const bool same = std::exchange(last, partition) == partition;
    stored.push_back({same ? stored.back().partition : numbers_.Of(partition->row), bucket});
  }
  LIMNO_TRY(LearnPartitions());
  Placed placed;
  auto key = joined.keys.begin();
  for (uint32_t row = 0; row < joined.rows.rows; ++row) {
    if (key != joined.keys.end() && key->row == row) {
      spots_.assign(stored.begin() + key->begin, stored.begin() + key->end);
      ++key;
    }
    PlaceRow(row, partitions[partitions.size() == 1 ? 0 : row], placed);
  }
  if (!placed.deletes.empty() && schema_.options.ignore_delete) {
    return Invalid("a key cannot move to another partition while the option ignore-delete keeps its old row");
  }
  return placed;
}

Result<Batch> KeyPlacer::Alter(const Batch& rows, const Placed& placed) const {
  Batch altered = LIMNO_TRY(Take(rows, placed.rows, context_));
  for (size_t i = 0; i < schema_.partition.size(); ++i) {
    std::vector<Column> values;
    values.reserve(known_.size());
    for (const Known& known : known_) values.push_back(known.columns[i]);
    altered.columns[PositionOf(schema_.fields, schema_.partition[i].id)] =
        LIMNO_TRY(Gather(values, placed.partitions, context_));
  }
  auto* kinds = altered.columns.back()->GetMutableValues<int8_t>(1);
  for (const uint32_t row : placed.deletes) kinds[row] = std::to_underlying(RowKind::kDelete);
  return altered;
}

Status KeyPlacer::Finish(const Sink& sink) {
  LIMNO_TRY(join_.Join([&](const KeyJoin::Joined& joined) -> Status {
    const Placed placed = LIMNO_TRY(Place(joined));
    if (placed.rows.empty()) return {};
    Batch rows = placed.altered ? LIMNO_TRY(Alter(joined.rows, placed)) : joined.rows;
    Column kinds = std::move(rows.columns.back());
    rows.columns.pop_back();
    return sink(std::move(rows), std::move(kinds), placed.buckets);
  }));
  for (const Known& known : known_) LIMNO_TRY(known.filler.Check());
  return {};
}

Status CheckKeysStayed(SnapshotFiles& files, std::span<const Increment> increments) {
  const Store& store = files.store();
  const auto saw_it_all = [&](const Increment& increment) {
    return increment.keys_seen && increment.keys_seen == increments[0].keys_seen &&
           *increment.keys_seen == SnapshotName(store);
  };
  if (std::ranges::all_of(increments, saw_it_all)) return {};
  const Schema key = PrimaryKeyOf(store.schema());
  KeyJoin join(files, UnionOf(key, std::array{PlaceField()}));
  std::vector<KeyPlace> ours;
  for (const Increment& increment : increments) {
    const Partition* partition = LIMNO_TRY(files.Find(increment.partition));
    for (const auto& [bucket, entries] : ByBucket(increment.files)) {
      ReadPlan plan{.fields = key, .retractions = Retractions::kKeep, .sharers = 2};
      LIMNO_TRY(AddAsStored(store, *partition, entries, plan));
      const std::unique_ptr<JobStream> stream = Read(std::move(plan), store.context());
      while (std::optional<Batch> rows = LIMNO_TRY(stream->Next())) {
        rows->columns.push_back(
            LIMNO_TRY(Repeat(int64_t{std::ssize(ours)}, PlaceField().type, rows->rows, store.context())));
        LIMNO_TRY(join.Add(*rows));
      }
      ours.push_back({partition, bucket});
    }
  }
  const auto conflict = [](const KeyPlace& place) {
    return Fail(ErrorKind::kConflict,
                "a key of these rows is also in {}, and their writer did not replace it; nothing was committed",
                place.partition->directory);
  };
  // Where the table has the key at hand, until one of our rows turns out to be there.
  std::optional<KeyPlace> unmatched;
  LIMNO_TRY(join.Join([&](const KeyJoin::Joined& joined) -> Status {
    const auto* written = joined.rows.columns.back()->GetValues<int32_t>(1);
    auto next = joined.keys.begin();
    for (uint32_t row = 0; row < joined.rows.rows; ++row) {
      if (next != joined.keys.end() && next->row == row) {
        if (unmatched) return conflict(*unmatched);
        const std::span places = std::span(joined.places).subspan(next->begin, next->end - next->begin);
        if (places.size() > 1) return conflict(places[places[0] == ours[written[row]] ? 1 : 0]);
        if (!places.empty()) unmatched = places[0];
        ++next;
      }
      if (unmatched == ours[written[row]]) unmatched.reset();
    }
    return {};
  }));
  return unmatched ? conflict(*unmatched) : Status{};
}

}  // namespace limno::paimon
