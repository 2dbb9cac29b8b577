#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace limno {

/// The bytes of a page as it is put together. It keeps its memory from page to page.
class PageBody {
 public:
  void Clear() { size_ = 0; }
  std::string_view view() const { return {storage_.data(), size_}; }

  /// Room for at least `count` more bytes. `Keep` says where the used ones end.
  char* Reserve(size_t count) {
    if (storage_.size() < size_ + count) storage_.resize(size_ + count + (count / 4));
    return storage_.data() + size_;
  }
  void Keep(const char* end) { size_ = end - storage_.data(); }

  void Append(std::string_view bytes) { Keep(std::copy(bytes.begin(), bytes.end(), Reserve(bytes.size()))); }

  /// Appends values below 2^`bits` in Parquet's mix of run lengths and bit packing.
  void AppendPacked(std::span<const uint32_t> values, int bits);
  /// Appends the levels of a v1 page.
  void AppendLevels(std::span<const uint32_t> levels, int max_level);
  /// The same for `count` levels that are all `max_level`.
  void AppendFullLevels(size_t count, int max_level);

 private:
  std::vector<char> storage_;
  size_t size_ = 0;
};

}  // namespace limno
