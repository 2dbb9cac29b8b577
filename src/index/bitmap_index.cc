#include <algorithm>
#include <numeric>

#include "index/column_index.h"
#include "model/value_set.h"

// A dictionary that gives the place of each key's rows, then those sets of rows. In version 2 the dictionary is sorted
// and cut into blocks, and has the lengths of the sets too.
namespace limno {
namespace {

struct Place {
  /// Among the sets. If it is negative, the only row is `-1 - offset`.
  int64_t offset = 0;
  /// -1 is unknown.
  int64_t length = -1;
};

// Appends the sets to `sets`. The first place is that of the nulls, and then come the keys'.
std::vector<Place> PutSets(const CodedColumn& column, std::string& sets) {
  // One more than a null's rank is 0.
  std::vector<uint32_t> next(column.key_count() + 1);
  for (const uint32_t rank : column.ranks) ++next[rank + 1];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
  std::vector<uint32_t> rows(column.ranks.size());
  for (uint32_t row = 0; row < rows.size(); ++row) rows[next[column.ranks[row] + 1]++] = row;

  std::vector<Place> places(next.size());
  for (size_t i = 0, begin = 0; i < places.size(); begin = next[i++]) {
    if (next[i] - begin == 1) places[i].offset = -1 - int64_t{rows[begin]};
    if (next[i] - begin <= 1) continue;
    places[i].offset = std::ssize(sets);
    PutRows(sets, RowSet(next[i] - begin, &rows[begin]));
    places[i].length = std::ssize(sets) - places[i].offset;
  }
  return places;
}

void PutPlace(std::string& out, const Place& place, int64_t version) {
  PutInt(out, place.offset);
  if (version == 2) PutInt(out, place.length);
}

void PutEntries(std::string& out, const CodedColumn& column, std::span<const Place> places, size_t begin, size_t end,
                int64_t version) {
  for (size_t rank = begin; rank < end; ++rank) PutPlace(out += column.Stored(rank), places[rank + 1], version);
}

void PutBlocks(std::string& out, const CodedColumn& column, std::span<const Place> places, int64_t block_bytes) {
  std::string directory;
  std::string blocks;
  int64_t count = 0;
  for (size_t begin = 0, end = 0; begin < column.key_count(); begin = end, ++count) {
    const auto fits = [&](size_t keys) {
      return std::cmp_less_equal(4 + (8 * keys) + column.Stored(begin, keys).size(), block_bytes);
    };
    for (++end; end < column.key_count() && fits(end + 1 - begin);) ++end;
    PutInt(directory += column.Stored(begin), std::ssize(blocks));
    PutInt(blocks, static_cast<int64_t>(end - begin));
    PutEntries(blocks, column, places, begin, end, 2);
  }
  PutInt(out, count);
  PutBytes(out += directory, blocks);
}

class BitmapIndex final : public ColumnIndex {
 public:
  BitmapIndex(StoredIndex stored, int version) : stored_(std::move(stored)), version_(version), blocks_(stored_.bytes) {
    ByteReader& in = stored_.bytes;
    in.Expect(in.Int() == stored_.rows, "the row count");
    const int32_t keys = in.Count();
    if (in.Flag()) nulls_ = ReadPlace(in);
    if (version == 1) {
      ReadEntries(in, keys);
      std::ranges::sort(entries_, Precedes, &Entry::key);
      return;
    }
    for (int32_t left = in.Count(); left > 0 && in.ok(); --left)
      directory_.push_back({stored_.type.Read(in), {in.Int()}});
    blocks_ = in.Split(in.Int());
  }

  std::optional<RowSet> NotNull() override { return RowsBelow(stored_.rows) - (nulls_ ? RowsAt(*nulls_) : RowSet()); }

  std::optional<RowSet> AnyOf(std::span<const Value> keys) override {
    RowSet rows;
    for (const Value& key : keys) {
      if (version_ == 2) LoadBlockOf(key);
      const auto found = std::ranges::lower_bound(entries_, key, Precedes, &Entry::key);
      if (found != entries_.end() && found->key == key) rows |= RowsAt(found->place);
    }
    return rows;
  }

 private:
  struct Entry {
    Value key;
    Place place;
  };

  Place ReadPlace(ByteReader& in) const { return {in.Int(), version_ == 2 ? in.Int() : -1}; }

  void ReadEntries(ByteReader& in, int32_t count) {
    entries_.clear();
    for (; count > 0 && in.ok(); --count) entries_.push_back({stored_.type.Read(in), ReadPlace(in)});
  }

  void LoadBlockOf(const Value& key) {
    const auto after = std::ranges::upper_bound(directory_, key, Precedes, &Entry::key);
    if (after == directory_.begin() || loaded_ == &after[-1]) return;
    loaded_ = &after[-1];
    ByteReader block = blocks_.From(loaded_->place.offset);
    ReadEntries(block, block.Count());
  }

  RowSet RowsAt(const Place& place) {
    if (place.offset < 0) return RowSet::bitmapOfList({static_cast<uint32_t>(-1 - place.offset)});
    ByteReader& sets = stored_.bytes;
    // Without a length all that follows is looked at, which is then best fetched only once.
    if (place.length < 0) sets.Peek(sets.remaining());
    ByteReader set = place.length < 0 ? sets.From(place.offset) : sets.Part(place.offset, place.length);
    return ReadRows(set);
  }

  StoredIndex stored_;
  int version_;
  std::optional<Place> nulls_;
  ByteReader blocks_;
  /// The first key of each block.
  std::vector<Entry> directory_;
  const Entry* loaded_ = nullptr;
  /// Of the loaded block, or all.
  std::vector<Entry> entries_;
};

}  // namespace

std::optional<std::string> EncodeBitmap(const CodedColumn& column, const IndexSpec& spec) {
  std::string sets;
  const std::vector<Place> places = PutSets(column, sets);
  std::string out(1, static_cast<char>(spec.version));
  PutInt(out, std::ssize(column.ranks));
  PutInt(out, static_cast<int64_t>(column.key_count()));
  const bool has_nulls = std::ranges::contains(column.ranks, CodedColumn::kNull);
  PutFlag(out, has_nulls);
  if (has_nulls) PutPlace(out, places[0], spec.version);
  if (spec.version == 1) PutEntries(out, column, places, 0, column.key_count(), 1);
  if (spec.version == 2) PutBlocks(out, column, places, spec.block_bytes);
  return std::move(out += sets);
}

std::unique_ptr<ColumnIndex> OpenBitmap(StoredIndex stored) {
  const int version = stored.bytes.Number<uint8_t>();
  return version == 1 || version == 2 ? std::make_unique<BitmapIndex>(std::move(stored), version) : nullptr;
}

}  // namespace limno
