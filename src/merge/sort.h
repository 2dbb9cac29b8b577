#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace limno {

/// Marks a position whose key equals the one before it.
inline constexpr uint32_t kRepeatedKey = uint32_t{1} << 31;

/// Fills `order` with the positions of `keys` in rising order of key; equal keys keep their order, and all but the
/// first of them have `kRepeatedKey` set. There are fewer than 2^31 keys, and `order` is as long.
void SortKeys(std::span<const uint64_t> keys, std::span<uint32_t> order);
void SortKeys(std::span<const std::string_view> keys, std::span<uint32_t> order);

}  // namespace limno
