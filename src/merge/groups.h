#pragma once

#include <span>
#include <vector>

#include "merge/newest.h"

namespace limno {

/// Rows in key order, in groups that each become one row.
struct Groups {
  size_t size() const { return folded.size(); }
  /// Keeps the groups at these rising positions.
  void Keep(std::span<const uint32_t> kept);

  /// Within a group, oldest first.
  std::vector<RowRef> rows;
  /// Where each group starts, and where the last one ends.
  std::vector<uint32_t> starts;
  /// 0 for a group of one row that stays as it is.
  std::vector<uint8_t> folded;
};

/// Groups `rows` by key, for a rule with a fold. The rows of a key that has too few to be folded each form a group.
///
/// `settled` is empty, or says for each source whether its rows hold whole states. Only the last such row of a key is
/// kept.
Groups GroupRows(const MergeRule& rule, std::span<const Versions* const> sources, std::span<const RowRef> rows,
                 std::span<const uint8_t> settled = {});

}  // namespace limno
