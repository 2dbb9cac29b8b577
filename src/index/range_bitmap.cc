#include <algorithm>

#include "index/column_index.h"
#include "model/value_set.h"

// A sorted dictionary in chunks, then the bit slices of each row's rank in it. Each part starts with a header after its
// length. A chunk's first key is in its header, and the others are after all the headers.
namespace limno {
namespace {

constexpr char kVersion = 1;

std::string EncodeDictionary(const CodedColumn& column, const IndexSpec& spec) {
  const int width = KeyType(spec.type).width;
  std::string offsets;
  std::string chunks;
  std::string keys;
  for (size_t first = 0, others = 0; first < column.key_count(); first += std::exchange(others, 0) + 1) {
    const auto fit = [&](size_t count) {
      return first + count < column.key_count() &&
             std::cmp_less_equal(column.Stored(first + 1, count).size(), spec.block_bytes);
    };
    while (fit(others + 1)) ++others;
    const std::string_view stored = column.Stored(first + 1, others);
    PutInt(offsets, std::ssize(chunks));
    chunks.append(1, kVersion).append(column.Stored(first));
    for (const size_t number : {first, keys.size(), others, width == 0 ? 4 * others : stored.size()}) {
      PutInt(chunks, static_cast<int64_t>(number));
    }
    PutInt(chunks, width == 0 ? std::ssize(stored) : width);
    for (size_t i = 0; width == 0 && i < others; ++i) PutInt(keys, std::ssize(column.Stored(first + 1, i)));
    keys += stored;
  }
  std::string header(1, kVersion);
  for (const int64_t number : {std::ssize(offsets) / 4, std::ssize(offsets), std::ssize(chunks)})
    PutInt(header, number);
  std::string out;
  PutBytes(out, header);
  return out.append(offsets).append(chunks).append(keys);
}

void PutRanks(std::string& out, const CodedColumn& column) {
  const int bits = std::bit_width(std::max<size_t>(column.key_count(), 2) - 1);
  BitSlices ranks = BitSlices::Of(column.ranks, bits, [](uint32_t rank) { return static_cast<int32_t>(rank); });
  std::string present;
  PutRows(present, std::move(ranks.present));
  std::string places;
  std::string slices;
  for (RowSet& slice : ranks.slices) {
    const int64_t start = std::ssize(slices);
    PutRows(slices, std::move(slice));
    PutInt(places, start);
    PutInt(places, std::ssize(slices) - start);
  }
  std::string header{kVersion, static_cast<char>(bits)};
  PutInt(header, std::ssize(present));
  PutBytes(header, places);
  PutBytes(out, header);
  out.append(present).append(slices);
}

ByteReader ReadHeader(ByteReader& in) {
  ByteReader header = in.Split(in.Int());
  header.Expect(header.Number<char>() == kVersion, "the version of a range bitmap's part");
  return header;
}

class RangeBitmap final : public ColumnIndex {
 public:
  RangeBitmap(KeyType type, ByteReader dictionary, ByteReader ranks)
      : type_(type),
        keys_(std::move(dictionary)),
        stored_ranks_(std::move(ranks)),
        ranks_header_(ReadHeader(stored_ranks_)) {
    ByteReader header = ReadHeader(keys_);
    const int32_t count = header.Int();
    keys_.Split(header.Int());
    ByteReader chunks = keys_.Split(header.Int());
    for (int32_t i = 0; i < count && chunks.ok(); ++i) {
      chunks.Expect(chunks.Number<char>() == kVersion, "the version of a chunk");
      chunks_.push_back({type.Read(chunks), chunks.Int(), chunks.Int(), chunks.Int()});
      chunks.Take(2 * sizeof(int32_t));
    }
    bits_ = ranks_header_.Number<uint8_t>();
    header.Expect(bits_ <= 64, "the number of bit slices");
    ByteReader present = stored_ranks_.Split(ranks_header_.Int());
    ranks_.present = ReadRows(present);
    ranks_header_.Int();
  }

  std::optional<RowSet> NotNull() override { return ranks_.present; }

  std::optional<RowSet> AnyOf(std::span<const Value> keys) override {
    if (keys.size() > kMostSlicedKeys) return std::nullopt;
    RowSet rows;
    for (const Value& key : keys) rows |= WithRanks(CountBelow(key, false), CountBelow(key, true));
    return rows;
  }

  std::optional<RowSet> Below(const Value& key, bool or_equal) override {
    return WithRanks(0, CountBelow(key, or_equal));
  }

 private:
  struct Chunk {
    Value first;
    int64_t rank;
    int64_t offset;
    int64_t others;
  };

  int64_t CountBelow(const Value& key, bool or_equal) const {
    const auto below = [&](const Value& other) { return or_equal ? !Precedes(key, other) : Precedes(other, key); };
    const auto after = std::ranges::partition_point(chunks_, below, &Chunk::first);
    if (after == chunks_.begin()) return 0;
    const Chunk& chunk = after[-1];
    ByteReader others = keys_.From(chunk.offset + (type_.width == 0 ? 4 * chunk.others : 0));
    int64_t count = 0;
    while (count < chunk.others && others.ok() && below(type_.Read(others))) ++count;
    return chunk.rank + 1 + count;
  }

  // The slices are read only once a key has been found.
  RowSet WithRanks(int64_t begin, int64_t end) {
    if (begin >= end) return {};
    while (ranks_.slices.size() < bits_ && ranks_header_.ok()) {
      const int32_t offset = ranks_header_.Int();
      ByteReader slice = stored_ranks_.Part(offset, ranks_header_.Int());
      ranks_.slices.push_back(ReadRows(slice));
    }
    return ranks_.Between(begin, end - 1);
  }

  KeyType type_;
  ByteReader keys_;
  ByteReader stored_ranks_;
  /// At the place of the next slice that has not been read.
  ByteReader ranks_header_;
  std::vector<Chunk> chunks_;
  size_t bits_ = 0;
  BitSlices ranks_;
};

}  // namespace

std::optional<std::string> EncodeRangeBitmap(const CodedColumn& column, const IndexSpec& spec) {
  const std::string dictionary = EncodeDictionary(column, spec);
  std::string header(1, kVersion);
  PutInt(header, std::ssize(column.ranks));
  PutInt(header, static_cast<int64_t>(column.key_count()));
  if (column.key_count() > 0) header.append(column.Stored(0)).append(column.Stored(column.key_count() - 1));
  PutInt(header, std::ssize(dictionary));
  std::string out;
  PutBytes(out, header);
  PutRanks(out += dictionary, column);
  return out;
}

std::unique_ptr<ColumnIndex> OpenRangeBitmap(StoredIndex stored) {
  ByteReader& in = stored.bytes;
  ByteReader header = in.Split(in.Int());
  if (header.Number<char>() != kVersion) return nullptr;
  header.Expect(header.Int() == stored.rows, "the row count");
  // The header ends with the dictionary's length, after the least and the greatest key.
  ByteReader dictionary = in.Split(header.From(header.remaining() - 4).Int());
  return std::make_unique<RangeBitmap>(stored.type, std::move(dictionary), in);
}

}  // namespace limno
