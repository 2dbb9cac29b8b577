#pragma once

#include <cstdint>
#include <string_view>

// The hashes of Paimon's Bloom filters.
namespace limno {

/// XXH64.
uint64_t HashKey(std::string_view key);

/// Thomas Wang's, but with shifts that keep the sign.
inline uint64_t HashKey(int64_t key) {
  const auto fold = [](uint64_t bits, int shift) { return bits ^ (static_cast<int64_t>(bits) >> shift); };
  const uint64_t spread = (static_cast<uint64_t>(key) * ((1 << 21) - 1)) - 1;
  return fold(fold(fold(spread, 24) * 265, 14) * 21, 28) * ((uint64_t{1} << 31) + 1);
}

}  // namespace limno
