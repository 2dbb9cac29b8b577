#pragma once

#include <utility>
#include <vector>

#include "support/random_data.h"

namespace limno {

/// Adds choices among positions to those of `RandomData`.
class Dice : public RandomData {
 public:
  using RandomData::RandomData;

  int Below(size_t end) { return static_cast<int>(Between(0, static_cast<int64_t>(end) - 1)); }

  template <typename T>
  std::vector<T> Shuffled(std::vector<T> items) {
    for (size_t end = items.size(); end > 1; --end) std::swap(items[end - 1], items[Below(end)]);
    return items;
  }
};

}  // namespace limno
