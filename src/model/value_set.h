#pragma once

#include <bit>
#include <cmath>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/value.h"

namespace limno {

/// The values of an IN list, all of one type and none null. As in SQL, 0.0 and -0.0 are one value, and so are all NaNs.
class ValueSet {
 public:
  explicit ValueSet(std::vector<Value> values);

  /// Rising and distinct. Zero is 0.0.
  std::span<const Value> values() const { return values_; }

  /// `T` is `int64_t`, `double`, `Int128` or `std::string_view`.
  template <typename T>
  bool Contains(T value) const {
    const uint64_t hash = Hash(value);
    for (size_t at = hash >> shift_; slots_[at].index != kFree; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].tag == static_cast<uint32_t>(hash) && Equal(values_[slots_[at].index], value)) return true;
    }
    return false;
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  struct Slot {
    uint32_t tag = 0;
    uint32_t index = kFree;
  };

  static uint64_t Hash(int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    return (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  }
  static uint64_t Hash(double value) { return Hash(std::isnan(value) ? 1 : std::bit_cast<int64_t>(value + 0.0)); }
  static uint64_t Hash(Int128 value) {
    return Hash(static_cast<int64_t>(value ^ Hash(static_cast<int64_t>(value >> 64))));
  }
  static uint64_t Hash(std::string_view value) { return std::hash<std::string_view>()(value); }

  template <typename T>
  static bool Equal(const Value& member, T value) {
    const auto& held = std::get<std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>>(member);
    if constexpr (std::is_same_v<T, double>) return held == value || (std::isnan(held) && std::isnan(value));
    return held == value;
  }

  std::vector<Value> values_;
  std::vector<Slot> slots_;
  int shift_;
};

/// For sorting and searching values in the order of `Compare`.
inline bool Precedes(const Value& a, const Value& b) { return Compare(a, b) < 0; }
void SortDistinct(std::vector<Value>& values);
/// Turns -0.0 into 0.0, after which `Compare` orders values as filters do.
Value WithoutNegativeZero(Value value);

}  // namespace limno
