#include <algorithm>

#include "index/column_index.h"

// The bit slices of the keys from 0 up, then those of the magnitudes of the negative keys.
namespace limno {
namespace {

constexpr char kVersion = 1;

void PutHalf(std::string& out, const CodedColumn& column, int64_t sign) {
  const auto magnitude = [&](uint32_t rank) -> int64_t {
    if (rank == CodedColumn::kNull || (column.numbers[rank] < 0) != (sign < 0)) return -1;
    return column.numbers[rank] * sign;
  };
  const int64_t most = column.numbers.empty() ? -1 : magnitude(sign < 0 ? 0 : column.key_count() - 1);
  PutFlag(out, most >= 0);
  if (most < 0) return;
  BitSlices half = BitSlices::Of(column.ranks, std::bit_width(static_cast<uint64_t>(most)), magnitude);
  PutNumber(out += kVersion, int64_t{0});
  PutNumber(out, most);
  PutRows(out, std::move(half.present));
  PutInt(out, std::ssize(half.slices));
  for (RowSet& slice : half.slices) PutRows(out, std::move(slice));
}

struct Half {
  explicit Half(ByteReader& in) {
    if (!in.Flag()) return;
    in.Expect(in.Number<char>() == kVersion, "the version of bit slices");
    base = in.Number<int64_t>();
    in.Take(sizeof(int64_t));
    numbers.present = ReadRows(in);
    const int32_t bits = in.Count();
    in.Expect(bits <= 64, "the number of bit slices");
    for (int bit = 0; bit < bits && in.ok(); ++bit) numbers.slices.push_back(ReadRows(in));
  }

  RowSet Between(Int128 low, Int128 high) const {
    if (high < low || high < base) return {};
    return numbers.Between(std::max<Int128>(low - base, 0), std::min<Int128>(high - base, UINT64_MAX));
  }

  /// What the slices count from.
  int64_t base = 0;
  BitSlices numbers;
};

class BitSliceIndex final : public ColumnIndex {
 public:
  explicit BitSliceIndex(ByteReader& in) : positive_(in), negative_(in) {}

  std::optional<RowSet> NotNull() override { return positive_.numbers.present | negative_.numbers.present; }

  std::optional<RowSet> AnyOf(std::span<const Value> keys) override {
    if (keys.size() > kMostSlicedKeys) return std::nullopt;
    RowSet rows;
    for (const Value& key : keys) rows |= Between(std::get<int64_t>(key), std::get<int64_t>(key));
    return rows;
  }

  std::optional<RowSet> Below(const Value& key, bool or_equal) override {
    return Between(INT64_MIN, Int128{std::get<int64_t>(key)} - (or_equal ? 0 : 1));
  }

 private:
  RowSet Between(Int128 low, Int128 high) const {
    return positive_.Between(low, high) | negative_.Between(-high, -low);
  }

  Half positive_;
  Half negative_;
};

}  // namespace

std::optional<std::string> EncodeBitSlices(const CodedColumn& column, const IndexSpec& /*spec*/) {
  if (!column.numbers.empty() && column.numbers[0] == INT64_MIN) return std::nullopt;
  std::string out(1, kVersion);
  PutInt(out, std::ssize(column.ranks));
  PutHalf(out, column, 1);
  PutHalf(out, column, -1);
  return out;
}

std::unique_ptr<ColumnIndex> OpenBitSlices(StoredIndex stored) {
  ByteReader& in = stored.bytes;
  if (in.Number<char>() != kVersion) return nullptr;
  in.Expect(in.Int() == stored.rows, "the row count");
  return std::make_unique<BitSliceIndex>(in);
}

}  // namespace limno
