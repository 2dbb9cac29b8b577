#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace limno {

struct Strings;

/// Numbers the distinct values of one column chunk. It takes either numbers of one width or strings.
class Dictionary {
 public:
  /// These give the index of each value. They return false, and must not be called again, once there would be more
  /// than `limit` values or the values look too varied; the dictionary then stands as it did before the call.
  bool Index(std::string_view plain, size_t width, size_t limit, std::vector<uint32_t>& indices);
  bool Index(const Strings& strings, size_t count, std::vector<uint32_t>& indices);

  size_t size() const { return size_; }
  /// The body of the dictionary page.
  const std::string& plain() const { return plain_; }

 private:
  struct Slot {
    uint64_t hash = 0;
    uint32_t number = 0;  // The index plus one.
    uint32_t start = 0;   // Of the value in `plain_`.
  };

  template <typename Hash, typename Equals, typename Append>
  bool IndexAll(size_t count, size_t limit, std::vector<uint32_t>& indices, Hash hash, Equals equals, Append append);
  void Grow();

  std::vector<Slot> slots_;
  int shift_ = 64;
  size_t size_ = 0;
  std::string plain_;
};

}  // namespace limno
