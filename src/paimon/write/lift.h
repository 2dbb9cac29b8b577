#pragma once

#include "paimon/write/compaction.h"
#include "paimon/write/vector_files.h"

namespace limno::paimon {

/// What the lookup and full-compaction producers leave out.
struct ChangelogOptions {
  bool drops_update_before = false;
  bool drops_delete = false;
};

std::span<const OptionSpec<ChangelogOptions>> ChangelogSpecs();

/// Whether a key's new row replaces its older one, whatever that holds.
bool NewRowsWin(const TableSchema& schema);

/// What some inputs of a compaction do to the rows that their keys had: the lookup behind deletion vectors and
/// changelogs. In a table that needs none, it only plans the read.
class Lift {
 public:
  /// The arguments outlive it.
  static Result<Lift> LookUp(const Store& store, const Compaction& compaction, const DeletionVectors& vectors,
                             Files inputs, int sharers);

  /// Reads the rows that replace the inputs, as `RowFields` with the sequence.
  Result<ReadPlan> Output() const;
  Result<Files> WriteChangelog(NewFiles& new_files) const;
  /// The rows that it replaces in files that stay.
  Marks Replaced() const;

 private:
  using Positions = std::map<std::string, std::shared_ptr<const DeletionVector>>;

  Lift(const Store& store, const Compaction& compaction, const DeletionVectors& vectors, int sharers)
      : store_(store), schema_(store.schema()), compaction_(compaction), vectors_(vectors), sharers_(sharers) {}

  /// Merges all of the files `whole` with the found rows of the files `picked`.
  Result<ReadPlan> PlanOf(Schema fields, const Files& whole, const Files& picked, Predicate filter = {}) const;
  Result<Positions> Find(ReadPlan keys, Files files) const;

  const Store& store_;
  const TableSchema& schema_;
  const Compaction& compaction_;
  const DeletionVectors& vectors_;
  int sharers_;
  Files inputs_;
  /// The inputs that bring changes.
  Files fresh_;
  /// The files that have older rows of their keys, and those of them that the compaction leaves in place.
  Files hit_;
  Files staying_;
  /// By file name: those rows, and the fresh rows that lose to a first row that stays.
  Positions found_;
  Positions dropped_;
};

}  // namespace limno::paimon
