#include "model/value_set.h"

#include <algorithm>

namespace limno {

ValueSet::ValueSet(std::vector<Value> values) : values_(std::move(values)) {
  for (Value& value : values_) value = WithoutNegativeZero(std::move(value));
  SortDistinct(values_);
  // Mostly free slots keep the branch on a miss predictable.
  slots_.resize(std::bit_ceil(std::max<size_t>(values_.size() * 4, 256)));
  shift_ = 64 - std::countr_zero(slots_.size());
  const auto hash_of = []<typename T>(const T& value) -> uint64_t {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return 0;
    } else {
      return Hash(value);
    }
  };
  for (uint32_t index = 0; index < values_.size(); ++index) {
    const uint64_t hash = std::visit(hash_of, values_[index]);
    size_t at = hash >> shift_;
    while (slots_[at].index != kFree) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = {static_cast<uint32_t>(hash), index};
  }
}

void SortDistinct(std::vector<Value>& values) {
  std::ranges::sort(values, Precedes);
  const auto repeats = std::ranges::unique(values, [](const Value& a, const Value& b) { return Compare(a, b) == 0; });
  values.erase(repeats.begin(), repeats.end());
}

Value WithoutNegativeZero(Value value) {
  if (auto* real = std::get_if<double>(&value)) *real += 0.0;
  return value;
}

}  // namespace limno
