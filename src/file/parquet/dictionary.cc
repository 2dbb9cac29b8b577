#include "file/parquet/dictionary.h"

#include <bit>
#include <cstring>
#include <utility>

#include "model/buffers.h"

namespace limno {
namespace {

constexpr size_t kMaxBytes = 1 << 20;
// If this many values are nearly all different, a dictionary would outgrow its limit before it paid.
constexpr size_t kSampleValues = 8192;
constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// With the length, these two words hold all of a string of up to 16 bytes.
std::pair<uint64_t, uint64_t> Ends(std::string_view text) {
  const char* end = text.data() + text.size();
  if (text.size() >= 8) return {Load<uint64_t>(text.data()), Load<uint64_t>(end - 8)};
  if (text.size() >= 4) return {Load<uint32_t>(text.data()), Load<uint32_t>(end - 4)};
  if (text.empty()) return {};
  return {Load<uint8_t>(text.data()) | (Load<uint8_t>(end - 1) << 8), Load<uint8_t>(text.data() + (text.size() / 2))};
}

uint64_t HashText(std::string_view text) {
  if (text.size() > 16) return std::hash<std::string_view>{}(text);
  const auto [head, tail] = Ends(text);
  return (std::rotl((head + text.size()) * kOdd, 31) ^ tail) * kOdd;
}

}  // namespace

void Dictionary::Grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::max<size_t>(slots_.size() * 2, 256)));
  shift_ = 64 - std::countr_zero(slots_.size());
  for (const Slot& slot : old) {
    if (slot.number == 0) continue;
    size_t place = slot.hash >> shift_;
    while (slots_[place].number != 0) place = (place + 1) & (slots_.size() - 1);
    slots_[place] = slot;
  }
}

template <typename Hash, typename Equals, typename Append>
bool Dictionary::IndexAll(size_t count, size_t limit, std::vector<uint32_t>& indices, Hash hash, Equals equals,
                          Append append) {
  const size_t size_before = size_;
  const size_t bytes_before = plain_.size();
  const auto give_up = [&] {
    size_ = size_before;
    plain_.resize(bytes_before);
    return false;
  };
  if (slots_.empty()) Grow();
  indices.resize(count);
  uint32_t* out = indices.data();
  for (size_t i = 0; i < count; ++i) {
    const uint64_t code = hash(i);
    size_t place = code >> shift_;
    while (slots_[place].number != 0 && (slots_[place].hash != code || !equals(i, slots_[place].start))) [[unlikely]] {
      place = (place + 1) & (slots_.size() - 1);
    }
    out[i] = slots_[place].number - 1;
    if (slots_[place].number != 0) [[likely]]
      continue;
    out[i] = size_;
    slots_[place] = {code, static_cast<uint32_t>(++size_), static_cast<uint32_t>(plain_.size())};
    append(i);
    const bool too_varied = size_before == 0 && size_ == kSampleValues && i < kSampleValues * 101 / 100;
    if (size_ > limit || plain_.size() > kMaxBytes || too_varied) return give_up();
    // A sparse table keeps collisions, and with them mispredicted branches, rare.
    if (size_ * (size_ < 2048 ? 16 : 3) > slots_.size()) Grow();
  }
  return size_before > 0 || size_ <= count * 0.9 || count > kSampleValues || give_up();
}

bool Dictionary::Index(std::string_view plain, size_t width, size_t limit, std::vector<uint32_t>& indices) {
  const auto index = [&]<typename T>(T /*tag*/) {
    // Multiplying by an odd number is one-to-one, so equal hashes mean equal values.
    return IndexAll(
        plain.size() / sizeof(T), limit, indices,
        [values = plain.data()](size_t i) { return Load<T>(values + (i * sizeof(T))) * kOdd; },
        [](size_t, uint32_t) { return true; },
        [&](size_t i) { plain_.append(plain.substr(i * sizeof(T), sizeof(T))); });
  };
  return width == 4 ? index(uint32_t{}) : index(uint64_t{});
}

bool Dictionary::Index(const Strings& strings, size_t count, std::vector<uint32_t>& indices) {
  const auto equals = [this, strings](size_t i, uint32_t start) {
    const std::string_view text = strings[i];
    const std::string_view known(plain_.data() + start + 4, Load<uint32_t>(plain_.data() + start));
    return text.size() == known.size() && (text.size() <= 16 ? Ends(text) == Ends(known) : text == known);
  };
  const auto append = [&](size_t i) {
    const auto length = static_cast<uint32_t>(strings[i].size());
    plain_.append(reinterpret_cast<const char*>(&length), 4).append(strings[i]);
  };
  return IndexAll(count, SIZE_MAX, indices, [strings](size_t i) { return HashText(strings[i]); }, equals, append);
}

}  // namespace limno
