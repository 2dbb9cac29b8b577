#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "model/value.h"

namespace limno {

/// A number as it lies in memory, which is little-endian.
template <typename T>
std::string_view BytesIn(const T& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// An integer that orders as `Compare` orders the real.
inline int64_t OrderedBits(double real) {
  const int64_t bits = std::isnan(real) ? INT64_MAX : std::bit_cast<int64_t>(real);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

/// An unscaled decimal as big-endian two's complement in the fewest bytes, as Java's `BigInteger` gives it.
class DecimalBytes {
 public:
  explicit DecimalBytes(Int128 value)
      : swapped_(std::byteswap(value)),
        length_((std::bit_width(static_cast<unsigned __int128>(value < 0 ? ~value : value)) / 8) + 1) {}

  std::string_view view() const { return BytesIn(swapped_).substr(sizeof swapped_ - length_); }

  /// Null unless there are 1 to 16 bytes.
  static Value Decode(std::string_view bytes) {
    if (bytes.empty() || bytes.size() > sizeof swapped_) return {};
    Int128 unscaled = static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
    for (const char byte : bytes) unscaled = (unscaled << 8) | static_cast<uint8_t>(byte);
    return unscaled;
  }

 private:
  Int128 swapped_;
  size_t length_;
};

}  // namespace limno
