#include <algorithm>
#include <cmath>
#include <numbers>

#include "index/column_index.h"
#include "index/key_hash.h"

// The number of probes, then the bits.
namespace limno {
namespace {

// More than the least rate of false positives that a double can state asks for.
constexpr int32_t kMostProbes = 2048;

uint32_t ProbedBit(uint64_t hash, uint32_t probe, uint32_t bits) {
  const auto mixed = static_cast<int32_t>(static_cast<uint32_t>(hash) + (probe * static_cast<uint32_t>(hash >> 32)));
  return static_cast<uint32_t>(mixed < 0 ? ~mixed : mixed) % bits;
}

uint64_t HashOf(const KeyType& type, int64_t key) { return HashKey(type.StoredBits(key)); }
uint64_t HashOf(const KeyType& /*type*/, std::string_view key) { return HashKey(key); }

class Builder final : public IndexBuilder {
 public:
  explicit Builder(const IndexSpec& spec)
      : type_(spec.type),
        bits_(((static_cast<uint32_t>(BloomFilterBits(spec)) / 8) + 1) * 8),
        probes_(std::max(1L, std::lround(bits_ / static_cast<double>(spec.items) * std::numbers::ln2))) {
    PutInt(stored_, probes_);
    stored_.append(bits_ / 8, '\0');
  }

  void Add(const arrow::ArrayData& values) override {
    auto* filter = reinterpret_cast<uint8_t*>(stored_.data()) + 4;
    type_.ForEachKey(values, [filter, type = type_, bits = bits_, probes = probes_](int64_t /*row*/, auto key) {
      const uint64_t hash = HashOf(type, key);
      for (uint32_t probe = 1; probe <= probes; ++probe) arrow::bit_util::SetBit(filter, ProbedBit(hash, probe, bits));
    });
  }

  std::optional<std::string> Finish() override { return std::move(stored_); }

 private:
  KeyType type_;
  uint32_t bits_;
  uint32_t probes_;
  std::string stored_;
};

class BloomFilter final : public ColumnIndex {
 public:
  explicit BloomFilter(StoredIndex stored) : stored_(std::move(stored)), probes_(stored_.bytes.Int()) {
    const int64_t bytes = stored_.bytes.remaining();
    stored_.bytes.Expect(probes_ > 0 && probes_ <= kMostProbes && bytes > 0 && bytes <= 1 << 28, "a filter's size");
  }

  bool exact() const override { return false; }

  std::optional<RowSet> AnyOf(std::span<const Value> keys) override {
    // A few bytes are cheaper to fetch one by one than with the whole filter.
    if (keys.size() > 16) stored_.bytes.Peek(stored_.bytes.remaining());
    if (!stored_.bytes.ok() || std::ranges::any_of(keys, [&](const Value& key) { return MayHave(key); })) {
      return std::nullopt;
    }
    return RowSet();
  }

 private:
  bool MayHave(const Value& key) const {
    const auto* text = std::get_if<std::string>(&key);
    const uint64_t hash = text != nullptr ? HashKey(*text) : HashOf(stored_.type, std::get<int64_t>(key));
    for (int32_t probe = 1; probe <= probes_; ++probe) {
      const uint32_t bit = ProbedBit(hash, probe, stored_.bytes.remaining() * 8);
      if (((stored_.bytes.Part(bit / 8, 1).Number<uint8_t>() >> (bit % 8)) & 1) == 0) return false;
    }
    return true;
  }

  StoredIndex stored_;
  int32_t probes_;
};

}  // namespace

double BloomFilterBits(const IndexSpec& spec) {
  return static_cast<double>(-spec.items) * std::log(spec.false_positives) / (std::numbers::ln2 * std::numbers::ln2);
}

std::unique_ptr<IndexBuilder> NewBloomFilterBuilder(const IndexSpec& spec) { return std::make_unique<Builder>(spec); }

std::unique_ptr<ColumnIndex> OpenBloomFilter(StoredIndex stored) {
  return std::make_unique<BloomFilter>(std::move(stored));
}

}  // namespace limno
