#pragma once

#include "table/read_plan.h"

namespace limno {

/// A hash of each row, the same in every process. Those of two seeds are independent.
std::vector<uint64_t> HashRows(const Batch& batch, uint64_t seed);

/// A checksum of rows that does not depend on their order.
struct Digest {
  int64_t rows = 0;
  uint64_t sum = 0;

  /// Takes the first `columns` columns.
  Status Add(const RowSource& source, size_t columns);
  bool operator==(const Digest&) const = default;
};

/// Reads the plan, and fails unless it gives the rows that `expected` was made of.
Status Verify(ReadPlan plan, const Digest& expected, const Context& context);

}  // namespace limno
