#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace limno {

/// Rows `begin` to `end - 1` of a file.
struct RowRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

/// Some of the rows in a range.
struct RowSelection {
  RowRange range;
  /// Rising offsets from `range.begin`. Empty selects the whole range: a selection is never of no rows.
  std::span<const uint32_t> offsets;

  bool whole() const { return offsets.empty(); }
  int64_t count() const { return whole() ? range.size() : std::ssize(offsets); }
};

/// A `RowSelection` that owns its offsets.
struct SelectedRows {
  RowRange range;
  std::vector<uint32_t> offsets;

  RowSelection view() const { return {range, offsets}; }
  /// The offset from `range.begin` of the selected row `i`.
  uint32_t OffsetAt(int64_t i) const { return offsets.empty() ? i : offsets[i]; }
};

}  // namespace limno
