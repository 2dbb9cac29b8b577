#pragma once

#include <vector>

#include "table/naive_table.h"

namespace limno {

/// Makes the rows of a random table's writes.
///
/// Compaction may forget a delete, after which a row with an older sequence field is visible again. So that the
/// right rows do not depend on when it runs, deletes carry the oldest sequence value that any later row will have.
class RandomRows {
 public:
  RandomRows(const RandomTable& table, const Scale& scale, Dice& dice) : table_(table), scale_(scale), dice_(dice) {}

  std::vector<Change> Next(int step, bool with_deletes);
  /// Moves that oldest value on. All rows made so far must be committed or dropped.
  void AdvanceSequence();

 private:
  int SequenceRank(int column, int ahead) const;

  const RandomTable& table_;
  const Scale& scale_;
  Dice& dice_;
  int oldest_ = kNull;
};

/// Hands the changes to a writer in a few batches, with their kinds in the column `kKindColumn`.
void WriteChanges(Writer& writer, const RandomTable& table, const std::vector<Change>& changes, Dice& dice);
inline constexpr const char* kKindColumn = "kind";

/// The rows of a plan, which must have exactly these columns.
Rows ReadRows(const Table& handle, const ScanPlan& plan, const RandomTable& table, const std::vector<int>& columns);
/// The rows of a plan of `_row_kind` and then all columns.
std::vector<Change> ReadChanges(const Table& handle, const ScanPlan& plan, const RandomTable& table);
/// The stored rows that have the keys of these, which must be distinct.
Rows LookUpRows(const Table& handle, const RandomTable& table, const Rows& keys);

}  // namespace limno
