#pragma once

#include <map>

#include "paimon/read/sorted_runs.h"
#include "table/read_plan.h"

namespace limno::paimon {

/// The columns that a primary-key table's files have beside the table's own and the copy of its key.
const Field& SequenceField();
const Field& KindField();

/// The rule by which the table's rows merge, where the order of runs stands in for sequence numbers.
Result<MergeRule> RuleOf(const TableSchema& schema);

/// Groups a bucket's files into those that must be read together: each file of an append table is by itself.
Result<std::vector<Overlap>> GroupFiles(const TableSchema& schema, Files files);

/// Where a deletion vector is stored.
struct VectorLocation {
  std::string path;
  int64_t offset = 0;
  int64_t length = 0;
  std::optional<int64_t> cardinality;
};

/// By the name of their data file.
using DeletionVectors = std::map<std::string, VectorLocation>;
Result<DeletionVectors> DeletionVectorsOf(const Store& store, const Partition& partition);

/// Adds groups of one partition's files to a plan whose fields, filter and order are set.
class SectionBuilder {
 public:
  /// The store and the plan outlive it.
  SectionBuilder(const Store& store, ReadPlan& plan);

  /// Uses only the values and the directory of `partition`. `edit` sees each segment before it is added.
  Status Add(const Partition& partition, const Overlap& runs, const DeletionVectors& deleted = {},
             const std::function<void(const ManifestEntry&, Segment&)>& edit = {});
  /// One file's stored rows, for a plan of the same fields.
  Result<Segment> SegmentOf(const Partition& partition, const ManifestEntry& entry,
                            const DeletionVectors& deleted = {});

  /// For compactions that look keys up: as in Java's, even a key's only row goes through the merge engine.
  bool lifts = false;

 private:
  const Store& store_;
  ReadPlan& plan_;
  std::optional<MergeRule> rule_;
  std::map<int64_t, std::shared_ptr<const Schema>> stored_;
};

}  // namespace limno::paimon
