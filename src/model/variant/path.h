#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limno/scan.h"

namespace limno {

/// Into an object by a key, or into an array by a position.
struct PathStep {
  std::string key;
  /// Negative for a key.
  int64_t index = -1;
};

using VariantPath = std::vector<PathStep>;

/// Parses `$`, then any of `.key`, `['key']`, `["key"]` and `[0]`.
Result<VariantPath> ParseVariantPath(std::string_view text);

/// Parses `NAME TYPE = COLUMN.path`, as in `heat DOUBLE = reading.engine.temperature` or `tag STRING = tags[0]`.
/// `NAME` and `COLUMN` may be in backquotes.
Result<Extract> ParseExtract(std::string_view text);

}  // namespace limno
