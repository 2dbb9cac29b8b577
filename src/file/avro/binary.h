#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "file/throwing.h"

// Avro's binary encoding. The code of this folder throws an `Error` from its inner loops, where returning one would
// cost a test for every value.
namespace limno::avro {

inline constexpr std::string_view kMagic = "Obj\x01";
inline constexpr int64_t kSyncBytes = 16;
inline constexpr int64_t kMaxLongBytes = 10;
/// Of one block of the container, before and after compression.
inline constexpr int64_t kMaxBlockBytes = 1 << 30;

/// Encoded bytes, which are followed by `kPadding` readable ones, so that a value is read first and checked after.
using Padded = std::span<const uint8_t>;
inline constexpr int64_t kPadding = 64;

/// Reads at most `kMaxLongBytes`, whatever they hold.
[[gnu::always_inline]] inline int64_t ReadLong(const uint8_t*& in) {
  uint64_t bits = *in;
  if (bits < 0x80) {
    ++in;
  } else {
    std::memcpy(&bits, in, 8);
    const uint64_t stops = ~bits & 0x8080808080808080;
    bits &= (stops ^ (stops - 1)) & 0x7f7f7f7f7f7f7f7f;
    bits = (bits & 0x007f007f007f007f) | ((bits & 0x7f007f007f007f00) >> 1);
    bits = (bits & 0x00003fff00003fff) | ((bits & 0x3fff00003fff0000) >> 2);
    bits = (bits & 0x000000000fffffff) | ((bits & 0x0fffffff00000000) >> 4);
    if (stops != 0) {
      in += (std::countr_zero(stops) / 8) + 1;
    } else {
      const uint64_t tenth = in[8] >> 7;
      bits |= (uint64_t{in[8] & 0x7fU} << 56) | ((in[9] & tenth) << 63);
      in += 9 + tenth;
    }
  }
  return static_cast<int64_t>((bits >> 1) ^ -(bits & 1));
}

/// May touch `kMaxLongBytes`, whatever the value. Returns the end of the value.
[[gnu::always_inline]] inline uint8_t* WriteLong(int64_t value, uint8_t* out) {
  const uint64_t bits = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
  if (bits < 0x80) {
    *out = bits;
    return out + 1;
  }
  const unsigned length = (std::bit_width(bits) + 6U) / 7;
  uint64_t word = (bits & 0x000000000fffffff) | ((bits << 4) & 0x0fffffff00000000);
  word = (word & 0x00003fff00003fff) | ((word << 2) & 0x3fff00003fff0000);
  word = (word & 0x007f007f007f007f) | ((word << 1) & 0x7f007f007f007f00);
  word |= length > 8 ? 0x8080808080808080 : 0x8080808080808080 >> (72 - 8 * length);
  std::memcpy(out, &word, 8);
  out[8] = bits >> 56;
  out[9] = 1;
  return out + length;
}

/// Working memory that is not initialized, and is followed by `kPadding` bytes.
class Scratch {
 public:
  /// Loses the contents if it must grow.
  uint8_t* Reserve(int64_t bytes) {
    if (bytes > capacity_) {
      bytes_ = std::make_unique_for_overwrite<uint8_t[]>(bytes + kPadding);
      capacity_ = bytes;
    }
    return bytes_.get();
  }
  int64_t capacity() const { return capacity_; }

 private:
  std::unique_ptr<uint8_t[]> bytes_;
  int64_t capacity_ = -1;
};

}  // namespace limno::avro
