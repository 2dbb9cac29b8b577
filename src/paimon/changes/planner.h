#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "paimon/changes/options.h"
#include "paimon/read/scan.h"
#include "paimon/read/split.h"

namespace limno::paimon {

/// Makes the splits that hold changes, in the order in which they apply. Filters are bound to the store's schema, and
/// may test other fields too.
class ChangePlanner {
 public:
  /// All splits read with the schema of `store`.
  ChangePlanner(Store store, const Predicate& filter);

  /// The files that a commit added, row by row.
  Status AddDelta(const Snapshot& snapshot);
  /// Its changelog, or its delta if it appends and there was no producer. Nothing for a commit that has neither.
  Status AddCommit(const Snapshot& snapshot, IncrementalMode mode);
  /// The rows that a commit removed, and then those that it added.
  Status AddOverwrite(const Snapshot& snapshot);
  /// The net changes from one snapshot, or from an empty table, to another.
  Status AddDifference(const std::optional<Snapshot>& before, const Snapshot& after);
  /// The merged rows of a snapshot's files from a level up, as inserts.
  Status AddExisting(const Snapshot& snapshot, int64_t lowest_level);

  /// Whether a difference so far has deleted a whole file.
  bool removes_files() const { return removes_files_; }
  Splits Finish() { return std::move(splits_); }

 private:
  struct Side {
    std::shared_ptr<const Place> place;
    Files files;
  };
  struct Bucket {
    Side before;
    Side after;
  };

  Status AddList(const Snapshot& snapshot, const std::string& list);
  Result<std::vector<Bucket>> PairBuckets(const std::optional<Snapshot>& before, const Snapshot& after) const;
  Result<Files> Matching(const Predicate& filter, Files files, const Place& place) const;
  void AddRaw(const Side& side);
  /// The files as deletes, or as inserts.
  Status AddWhole(const Bucket& bucket, bool removed);
  Status AddChanged(const Bucket& bucket);
  Status AddPostponed(const std::optional<Snapshot>& before, const Snapshot& after);

  Store store_;
  Predicate filter_;
  Splits splits_;
  bool removes_files_ = false;
};

/// A snapshot, or what a long-lived changelog keeps of it. Empty if there is neither.
Result<std::optional<Snapshot>> FindCommit(const Store& store, int64_t id);
/// Says that a commit's changes have expired.
Error Gap(const Store& store, int64_t id);

}  // namespace limno::paimon
