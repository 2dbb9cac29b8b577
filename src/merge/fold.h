#pragma once

#include <map>
#include <vector>

#include "merge/aggregate.h"
#include "merge/groups.h"

namespace limno {

/// Columns that change only when their `sequence` does not fall.
struct SequenceGroup {
  Schema sequence;
  /// The ids of the other columns.
  std::vector<int32_t> members;
  /// A -D row that is not late removes the whole row.
  bool removes = false;
};

/// How the rows of a key combine into one, by Paimon's merge engines. It works a column at a time.
class Fold {
 public:
  enum class Engine { kPartialUpdate, kAggregation, kFirstRow };

  /// A column of the table that is not of the primary key. Any other takes the last row's value.
  struct Member {
    Field field;
    /// Absent where a row's value simply replaces that before it.
    std::optional<Aggregate> aggregate;
  };

  Engine engine = Engine::kAggregation;
  /// By id.
  std::map<int32_t, Member> members;
  std::vector<SequenceGroup> sequence_groups;
  /// The column of `RowKind`s. Rows without it are adds.
  int32_t kind_id = -1;
  bool ignores_retractions = false;
  /// A -D row starts its key afresh.
  bool removes_on_delete = false;
  /// A key with fewer rows keeps them as they are.
  uint32_t fewest_rows = 2;

  bool keeps_versions() const { return fewest_rows > 2; }
  /// `wanted`, then the other columns that they depend on.
  Schema Inputs(Fields wanted, bool may_retract) const;
  /// Fails for a retraction that would make later merges of its key fail. The batch has all columns.
  Status CheckRetractions(Fields fields, const Batch& batch) const;

  /// One row of `wanted` for each group. `fields` are those of the batches, and include the `Inputs`.
  Result<Batch> Apply(Fields fields, std::span<const Batch> batches, const Groups& groups, Fields wanted,
                      const Context& context) const;
};

/// A rule with a fold, changed to fold only keys that have so many rows.
MergeRule FoldingFrom(uint32_t fewest_rows, MergeRule rule);

}  // namespace limno
