#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "merge/keys.h"
#include "model/gather.h"

namespace limno {

class Fold;

/// "Last row wins": which of the rows that share a key is the newest. Writes, scans and compactions all use this order.
///
/// The greater `version` wins, then the greater `sequence`; at equal sequences an add beats a retraction. Rows that
/// still tie are told apart by their order: the later one wins.
struct MergeRule {
  Schema key;
  Schema version;
  Direction version_direction = Direction::kAscending;
  /// Absent where the order of the rows says the same.
  std::optional<Field> sequence;
  /// Of `RowKind`s. Absent where every row is an add.
  std::optional<Field> kind;

  /// Without it, rows that share a key are all kept, in their order: the rule only sorts.
  bool distinct = true;
  /// If set, the rows of a key are combined in that order, and the newest does not simply win.
  std::shared_ptr<const Fold> fold;

  /// The fields above, each once.
  Schema Inputs() const;
};

/// What a `MergeRule` compares, for the rows of one batch.
struct Versions {
  Column key;
  std::vector<Column> ranks;
};

/// `fields` are those of the batch, and include the rule's inputs.
Result<Versions> VersionsOf(const MergeRule& rule, Fields fields, const Batch& batch, const Context& context);

/// The newest of `rows` for each key, in key order.
std::vector<RowRef> SelectNewest(const MergeRule& rule, std::span<const Versions* const> sources,
                                 std::span<const RowRef> rows);

}  // namespace limno
