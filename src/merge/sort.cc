#include "merge/sort.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include <hwy/contrib/sort/vqsort.h>

#include "model/vectorized.h"

namespace limno {
namespace {

constexpr size_t kFewKeys = 12;
constexpr int kMaxDepth = 12;

LIMNO_VECTORIZED std::pair<uint64_t, uint64_t> Extent(std::span<const uint64_t> words) {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (const uint64_t word : words) {
    least = std::min(least, word);
    most = std::max(most, word);
  }
  return {least, most};
}

// Each key's most telling bits and its position share one word, so that a vectorized sort of plain words is stable.
// Keys that those bits do not tell apart are sorted again on their next bits.
template <typename Key>
class Sorter {
 public:
  explicit Sorter(std::span<const Key> keys) : keys_(keys.data()), position_bits_(std::bit_width(keys.size())) {}

  // `order` is rising. `words` is scratch space of the same length.
  LIMNO_VECTORIZED bool Pack(std::span<const uint32_t> order, std::span<uint64_t> words, int& lost_bits) const {
    LoadWords(order, words);
    const auto [least, most] = Extent(words);
    const int bits = position_bits_;
    const int lost = lost_bits = std::max(0, std::bit_width(most - least) + bits - 64);
    for (size_t i = 0; i < words.size(); ++i) words[i] = (((words[i] - least) >> lost) << bits) | order[i];
    return least != most;
  }

  void Sort(std::span<uint32_t> order, std::span<uint64_t> words, int depth) const {
    int lost_bits = 0;
    if (order.size() <= kFewKeys || depth == kMaxDepth || !Pack(order, words, lost_bits)) return SortByComparing(order);
    if (!std::ranges::is_sorted(words)) hwy::VQSort(words.data(), words.size(), hwy::SortAscending());
    Unpack(words, order);
    if (std::is_same_v<Key, uint64_t> && lost_bits == 0) return;
    for (size_t i = 1; i < order.size(); ++i) {
      const size_t first = i - 1;
      for (; i < order.size() && order[i] >= kRepeatedKey; ++i) order[i] -= kRepeatedKey;
      if (i - first > 1) Sort(order.subspan(first, i - first), words.subspan(first, i - first), depth + 1);
    }
  }

 private:
  LIMNO_VECTORIZED void Unpack(std::span<const uint64_t> words, std::span<uint32_t> order) const {
    const uint64_t mask = (uint64_t{1} << position_bits_) - 1;
    order[0] = words[0] & mask;
    for (size_t i = 1; i < words.size(); ++i) {
      order[i] = (words[i] & mask) | ((words[i] ^ words[i - 1]) <= mask ? kRepeatedKey : 0);
    }
  }

  void LoadWords(std::span<const uint32_t> order, std::span<uint64_t> words) const {
    if constexpr (std::is_same_v<Key, uint64_t>) {
      for (size_t i = 0; i < order.size(); ++i) words[i] = keys_[order[i]];
    } else {
      std::string_view shared = keys_[order[0]];
      for (size_t i = 1; i < order.size() && !shared.empty(); ++i) {
        const std::string_view key = keys_[order[i]];
        if (!key.starts_with(shared)) shared = {shared.begin(), std::ranges::mismatch(shared, key).in1};
      }
      for (size_t i = 0; i < order.size(); ++i) {
        const std::string_view rest = keys_[order[i]].substr(shared.size());
        uint64_t word = 0;
        if (rest.size() >= 8) {
          std::memcpy(&word, rest.data(), 8);
        } else {
          std::ranges::copy(rest, reinterpret_cast<char*>(&word));
        }
        words[i] = std::byteswap(word);
      }
    }
  }

  void SortByComparing(std::span<uint32_t> order) const {
    const Key& first = keys_[order[0]];
    const bool all_equal = std::ranges::all_of(order.subspan(1), [&](uint32_t i) { return keys_[i] == first; });
    if (!all_equal) std::ranges::sort(order, {}, [&](uint32_t i) { return std::pair(keys_[i], i); });
    for (size_t i = order.size() - 1; i > 0; --i) {
      if (all_equal || keys_[order[i]] == keys_[order[i - 1]]) order[i] |= kRepeatedKey;
    }
  }

  const Key* keys_;
  int position_bits_;
};

// Counted ids and other keys that lie close together need no comparing.
bool SortByCounting(std::span<const uint64_t> keys, std::span<uint32_t> order) {
  constexpr uint64_t kMostGaps = 4;
  const auto [least, most] = Extent(keys);
  if ((most - least) / kMostGaps >= keys.size()) return false;
  std::vector<uint32_t> places(most - least + 1);
  uint32_t* next = places.data();
  for (const uint64_t key : keys) ++next[key - least];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), uint32_t{0});
  for (uint32_t i = 0; i < keys.size(); ++i) {
    const uint32_t place = next[keys[i] - least];
    order[place & ~kRepeatedKey] = i | (place & kRepeatedKey);
    next[keys[i] - least] = (place + 1) | kRepeatedKey;
  }
  return true;
}

template <typename Key>
void SortAll(std::span<const Key> keys, std::span<uint32_t> order) {
  if (keys.empty()) return;
  std::iota(order.begin(), order.end(), 0);
  const auto words = std::make_unique_for_overwrite<uint64_t[]>(keys.size());
  Sorter<Key>(keys).Sort(order, {words.get(), keys.size()}, 0);
}

}  // namespace

void SortKeys(std::span<const uint64_t> keys, std::span<uint32_t> order) {
  if (keys.empty() || !SortByCounting(keys, order)) SortAll(keys, order);
}

void SortKeys(std::span<const std::string_view> keys, std::span<uint32_t> order) { SortAll(keys, order); }

}  // namespace limno
