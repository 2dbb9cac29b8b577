#include "merge/key_table.h"

namespace limno {
namespace {

uint64_t Hash(uint64_t word) {
  word = (word ^ (word >> 32)) * 0x9e3779b97f4a7c15;
  return (word ^ (word >> 29)) * 0xbf58476d1ce4e5b9;
}

uint64_t Hash(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

}  // namespace

std::vector<uint64_t> HashKeys(const arrow::ArrayData& keys) {
  std::vector<uint64_t> hashes(keys.length);
  VisitKeys(keys, [&](auto view) {
    for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = Hash(view[row]);
  });
  return hashes;
}

// Most lookups miss, and a sparse table lets them end at their first slot.
KeyTable::KeyTable(int64_t capacity) : slots_((capacity * 2) + std::min<int64_t>(capacity * 6, 1 << 19) + 1) {}

void KeyTable::Visit(const arrow::ArrayData& keys, auto visit) const {
  constexpr size_t kLookAhead = 24;
  const std::vector<uint64_t> hashes = HashKeys(keys);
  const Slot* slots = slots_.data();
  const size_t size = slots_.size();
  const auto home = [size](uint64_t hash) {
    return static_cast<size_t>((static_cast<unsigned __int128>(hash) * size) >> 64);
  };
  VisitKeys(keys, [&]<typename View>(View view) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      __builtin_prefetch(slots + home(hashes[std::min(row + kLookAhead, hashes.size() - 1)]));
      size_t at = home(hashes[row]);
      for (; slots[at].version != 0; at = at + 1 == size ? 0 : at + 1) {
        if (slots[at].hash != hashes[row]) continue;
        if constexpr (std::is_same_v<View, Strings>) {
          if (strings_[at] != view[row]) continue;
        }
        break;
      }
      visit(row, hashes[row], at);
    }
  });
}

void KeyTable::Add(const Column& keys, std::span<const int64_t> versions) {
  std::optional<Strings> strings;
  if (keys->type->id() != arrow::Type::UINT64) {
    strings.emplace(*held_.emplace_back(keys));
    strings_.resize(slots_.size());
  }
  const size_t step = versions.size() == 1 ? 0 : 1;
  Visit(*keys, [&](size_t row, uint64_t hash, size_t at) {
    slots_[at] = {hash, std::max(slots_[at].version, versions[row * step])};
    if (strings) strings_[at] = (*strings)[row];
  });
}

std::vector<uint32_t> KeyTable::FindNewer(const arrow::ArrayData& keys, std::span<const int64_t> versions) const {
  std::vector<uint32_t> rows(keys.length);
  size_t count = 0;
  const size_t step = versions.size() == 1 ? 0 : 1;
  Visit(keys, [&](size_t row, uint64_t /*hash*/, size_t at) {
    rows[count] = row;
    count += static_cast<size_t>(slots_[at].version > versions[row * step]);
  });
  rows.resize(count);
  return rows;
}

}  // namespace limno
