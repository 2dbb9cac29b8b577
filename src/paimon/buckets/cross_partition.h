#pragma once

#include <deque>

#include "paimon/buckets/key_join.h"
#include "paimon/buckets/partition_numbers.h"
#include "paimon/buckets/shares.h"
#include "paimon/write/message.h"

// Keeps one row for each key where the primary key lacks a partition column, and buckets are dynamic.
namespace limno::paimon {

/// Finds the partition and bucket of each row. If the table has its key in another partition, the merge engine decides:
/// deduplicate deletes the key there, first-row drops the row, and the others put the row there.
/// For one thread at a time.
class KeyPlacer {
 public:
  /// Gets rows of the table's fields, which name the partition that they go to. A key's rows keep their order.
  using Sink = std::function<Status(Batch rows, Column kinds, std::span<const int32_t> buckets)>;

  /// `base` outlives it.
  KeyPlacer(SnapshotFiles& base, const BucketOptions& options, int32_t writer_number, int32_t writer_count);

  /// `kinds` is null if all are inserts.
  Status Add(Batch rows, Column kinds);
  Status Finish(const Sink& sink);

 private:
  struct Spot {
    uint32_t partition;
    int32_t bucket;
  };

  struct Known {
    BucketFiller filler;
    /// Of one row each.
    std::vector<Column> columns;
  };

  /// The rows to write for a batch.
  struct Placed {
    std::vector<uint32_t> rows;
    std::vector<RowRef> partitions;
    std::vector<int32_t> buckets;
    /// Positions in `rows` that become deletes.
    std::vector<uint32_t> deletes;
    /// Some rows are dropped, doubled or in another partition.
    bool altered = false;

    void Add(uint32_t row, Spot spot);
  };

  Status LearnPartitions();
  void PlaceRow(uint32_t row, uint32_t partition, Placed& placed);
  Result<Placed> Place(const KeyJoin::Joined& joined);
  Result<Batch> Alter(const Batch& rows, const Placed& placed) const;

  SnapshotFiles& base_;
  const TableSchema& schema_;
  const Context& context_;
  Shares shares_;
  int32_t writer_number_;
  KeyJoin join_;
  PartitionNumbers numbers_;
  std::deque<Known> known_;
  /// Where the key at hand is.
  std::vector<Spot> spots_;
  uint32_t new_keys_ = 0;
};

/// For `Increment::keys_seen`. An id would not do, as a rollback frees it for another snapshot.
inline std::string SnapshotName(const Store& store) {
  return store.snapshot() == nullptr ? "" : store.snapshot()->delta_list;
}

/// Fails with a conflict if `files`, which has the increments, has one of their keys twice or not where they put it.
Status CheckKeysStayed(SnapshotFiles& files, std::span<const Increment> increments);

}  // namespace limno::paimon
