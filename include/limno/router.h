#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "limno/arrow.h"
#include "limno/result.h"

namespace limno {

struct Routes {
  /// The batch's distinct partitions, named as their directories are.
  std::vector<std::string> partitions;
  /// For each row: its place in `partitions`, its bucket or -1 if the writer assigns it, and its writer's number.
  std::vector<int32_t> partition;
  std::vector<int32_t> bucket;
  std::vector<int32_t> writer;
};

/// Says which of several writers gets each row, so that their messages commit together as they stand. Routers of one
/// snapshot agree, in any process. Thread-safe.
class Router {
 public:
  virtual ~Router() = default;
  /// Takes ownership of a struct array and its schema, also on failure.
  virtual Result<Routes> Route(ArrowArray* batch, ArrowSchema* schema) const = 0;
};

}  // namespace limno
