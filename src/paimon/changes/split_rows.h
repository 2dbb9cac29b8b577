#pragma once

#include "paimon/read/split.h"

namespace limno::paimon {

/// The rows of a split with what each does.
struct SplitRows {
  /// The last is `KindField`.
  Schema fields;
  /// To be read one after another.
  std::vector<BatchStream> streams;
};

/// Has the table's fields that `plan` returns or tests. Rows that `filter` drops may be left out.
/// A split of a plain scan gives the newest row of each key, also if that is a retraction.
Result<SplitRows> ReadSplitRows(const DataSplit& split, const Predicate& filter, const ReadPlan& plan);

/// Adds them to the plan, with the ids of `RowKindField` and `CommitField`. A plan that lacks the first gets no
/// retractions.
void AddSplitRows(SplitRows rows, const Store& store, ReadPlan& plan);

/// The part of a filter that is about the table's own columns.
Predicate OnColumns(const Predicate& filter, const TableSchema& schema);
/// The part that all versions of a key pass or fail together.
Predicate OnKeys(const Predicate& filter, const TableSchema& schema);

}  // namespace limno::paimon
