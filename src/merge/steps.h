#pragma once

#include <span>
#include <vector>

#include "merge/fold.h"

namespace limno {

/// What each row of some groups does, which is decided from kinds and sequences alone.
struct Steps {
  struct OfGroup {
    const SequenceGroup* group;
    std::vector<Step> steps;
    /// For each key, the row that gives the sequence, and the one that gives members without a function, or `kNoRow`.
    std::vector<RowRef> sequence_picks;
    std::vector<RowRef> member_picks;
  };

  /// For columns outside sequence groups.
  std::vector<Step> steps;
  /// As in `Timeline`.
  bool plain = true;
  /// Of the results. Empty if the rows have none.
  std::vector<int8_t> kinds;
  /// For each sequence group whose sequence is among the fields.
  std::vector<OfGroup> groups;
};

Result<Steps> StepsOf(const Fold& fold, Fields fields, std::span<const Batch> batches, const Groups& groups,
                      const Context& context);

/// A column of each batch.
std::vector<Column> ColumnsAt(std::span<const Batch> batches, size_t position);

/// Fails if the engine has no way to take a retraction.
Status CheckTakesRetractions(const Fold& fold);

}  // namespace limno
