#include "index/coded_column.h"

#include <algorithm>
#include <memory_resource>

#include "index/key_hash.h"

namespace limno {
namespace {

// `Key` is `int64_t` or `std::string_view`.
template <typename Key>
class CodingBuilder final : public IndexBuilder {
 public:
  CodingBuilder(const IndexSpec& spec, IndexEncoder encode) : spec_(spec), type_(spec.type), encode_(encode) {}

  void Add(const arrow::ArrayData& values) override {
    const auto added = codes_.insert(codes_.end(), values.length, CodedColumn::kNull);
    type_.ForEachKey(values, [&]<typename Given>(int64_t row, Given key) {
      if constexpr (std::is_same_v<Given, Key>) added[row] = CodeOf(key);
    });
  }

  std::optional<std::string> Finish() override {
    if (codes_.size() > INT32_MAX) return std::nullopt;
    slots_ = std::vector<Slot>();
    std::vector<std::pair<Key, uint32_t>> sorted(keys_.size());
    for (uint32_t code = 0; code < keys_.size(); ++code) sorted[code] = {keys_[code], code};
    std::ranges::sort(sorted, {}, &std::pair<Key, uint32_t>::first);

    CodedColumn column{std::move(codes_)};
    std::vector<uint32_t> rank_of(sorted.size());
    for (const auto& [key, code] : sorted) {
      rank_of[code] = column.key_count();
      if constexpr (kStrings) {
        PutBytes(column.stored, key);
      } else {
        type_.Put(column.stored, column.numbers.emplace_back(key));
      }
      column.stored_starts.push_back(column.stored.size());
    }
    for (uint32_t& code : column.ranks) code = code == CodedColumn::kNull ? code : rank_of[code];
    return encode_(column, spec_);
  }

 private:
  static constexpr bool kStrings = std::is_same_v<Key, std::string_view>;

  struct Slot {
    uint32_t hash = 0;
    uint32_t code = CodedColumn::kNull;
  };

  uint32_t CodeOf(Key key) {
    const auto hash = static_cast<uint32_t>(HashKey(key));
    size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].code != CodedColumn::kNull; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].hash == hash && keys_[slots_[at].code] == key) return slots_[at].code;
    }
    if constexpr (kStrings) {
      auto* copy = static_cast<char*>(strings_.allocate(key.size() + 1, 1));
      key = {copy, key.copy(copy, key.size())};
    }
    slots_[at] = {hash, static_cast<uint32_t>(keys_.size())};
    keys_.push_back(key);
    if (keys_.size() * 2 > slots_.size()) Grow();
    return keys_.size() - 1;
  }

  void Grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.code == CodedColumn::kNull) continue;
      size_t at = slot.hash & (slots_.size() - 1);
      while (slots_[at].code != CodedColumn::kNull) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }

  const IndexSpec& spec_;
  KeyType type_;
  IndexEncoder encode_;
  std::pmr::monotonic_buffer_resource strings_;
  /// In the order in which they first came, which gives them their codes.
  std::vector<Key> keys_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<uint32_t> codes_;
};

}  // namespace

std::unique_ptr<IndexBuilder> NewCodingBuilder(const IndexSpec& spec, IndexEncoder encode) {
  if (IsVariableWidth(spec.type)) return std::make_unique<CodingBuilder<std::string_view>>(spec, encode);
  return std::make_unique<CodingBuilder<int64_t>>(spec, encode);
}

}  // namespace limno
