#pragma once

#include <span>

#include "limno/types.h"
#include "model/batch.h"

namespace limno {

struct ShapeLimits {
  /// What is left for this shape and later ones. A scalar takes two, and anything else one.
  int64_t width = 0;
  int64_t depth = 0;
  /// The share of the variants that must have a key.
  double min_share = 0;
};

/// A shape for `ShreddedType` that fits most of what these VARIANT columns hold. Each place gets the kind of value that
/// is most frequent there, and frequent keys come before rare ones.
Result<DataType> InferShape(std::span<const Column> sample, ShapeLimits& limits);

}  // namespace limno
