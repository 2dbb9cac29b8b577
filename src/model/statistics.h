#pragma once

#include <optional>

#include "model/value.h"

namespace limno {

/// What is known of one column in some rows. A null bound is unknown. Bounds need not be values that occur, and those
/// that other writers recorded for floats may leave NaN out.
struct ColumnStats {
  Value min;
  Value max;
  std::optional<int64_t> null_count;
  /// Where it is known, the bounds of floats are those of the other values.
  std::optional<int64_t> nan_count;
};

/// Shortens the bounds of a string to `length` code points, or those of a binary to `length` bytes, so that they still
/// hold. If no short upper bound exists, both become unknown.
ColumnStats TruncateBounds(ColumnStats stats, const DataType& type, size_t length);

/// Collects exact statistics of the columns that it is shown. Nested columns get only a null count, and floats among
/// which there is a NaN get no bounds.
class StatsCollector {
 public:
  void Add(const arrow::ArrayData& column);
  void Add(const StatsCollector& other);
  ColumnStats stats() const;
  /// The same, except that floats get a count of NaNs and the bounds of their other values.
  ColumnStats CountingNans(const DataType& type) const;

 private:
  Value min_;
  Value max_;
  int64_t null_count_ = 0;
  int64_t nan_count_ = 0;
};

}  // namespace limno
