#pragma once

#include <vector>

#include "merge/aggregate.h"
#include "model/nested.h"

namespace limno {

/// The elements of the arrays, or the entries of the maps, in a timeline; and what its function asks of each.
struct Elements {
  static Result<Elements> Of(const AggregateInput& input);

  /// One for each row of the timeline.
  Column collections;
  Lists lists;
  /// `Ranks` of what makes two elements the same. Empty if the function never asks.
  std::vector<uint32_t> keys;
  /// `Ranks` of what makes one newer than another. Empty if the later one is.
  std::vector<uint32_t> times;
  /// For nested rows with a key: whether that has a null.
  std::vector<bool> null_key;
  /// For a map with times, its values; otherwise the elements.
  Column values;
};

}  // namespace limno
