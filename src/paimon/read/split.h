#pragma once

#include "paimon/read/sections.h"

namespace limno::paimon {

/// What the splits of a partition share.
struct Place {
  Store store;
  /// Without its files.
  Partition partition;
  DeletionVectors deleted;
  /// The store is that of the branch that fills in for the scanned one.
  bool fallback = false;
};

/// A split that adds itself to a plan, as those of system tables do.
struct SelfReadingSplit : Split {
  virtual Status AddTo(ReadPlan& plan) const = 0;
};

/// Files of one bucket.
struct DataSplit final : Split {
  explicit DataSplit(std::shared_ptr<const Place> where) : place(std::move(where)) {}

  int64_t file_count() const override {
    return Sum([](const DataFile&) { return 1; });
  }
  int64_t bytes() const override { return Sum(std::mem_fn(&DataFile::bytes)); }
  int64_t stored_rows() const override { return Sum(std::mem_fn(&DataFile::rows)); }

  int64_t Sum(const std::function<int64_t(const DataFile&)>& measure) const {
    int64_t sum = before ? before->Sum(measure) : 0;
    for (const Overlap& group : groups) {
      for (const File& entry : Flatten(group)) sum += measure(entry->file);
    }
    return sum;
  }

  std::shared_ptr<const Place> place;
  std::vector<Overlap> groups;
  /// Its rows are the changes of the place's snapshot, and are not merged.
  bool streaming = false;
  /// If set, its rows are the difference between these files and its own.
  std::shared_ptr<const DataSplit> before;
};

}  // namespace limno::paimon
