#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace limno {

/// MurmurHash3 in its x86 variant of 32 bits.
inline int32_t Murmur3(std::string_view bytes, uint32_t seed) {
  const auto scramble = [](uint32_t word) { return std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593; };
  uint32_t hash = seed;
  const size_t whole = bytes.size() / 4 * 4;
  for (size_t at = 0; at < whole; at += 4) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, 4);
    hash = (std::rotl(hash ^ scramble(word), 13) * 5) + 0xe6546b64;
  }
  uint32_t tail = 0;
  for (size_t at = bytes.size(); at > whole; --at) tail = (tail << 8) | static_cast<uint8_t>(bytes[at - 1]);
  hash ^= scramble(tail) ^ static_cast<uint32_t>(bytes.size());
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return static_cast<int32_t>(hash ^ (hash >> 16));
}

}  // namespace limno
