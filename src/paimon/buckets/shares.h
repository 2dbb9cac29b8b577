#pragma once

#include <vector>

#include "paimon/buckets/bucket_options.h"
#include "paimon/metadata/snapshot_files.h"

// What a router and its writers agree on without talking.
namespace limno::paimon {

/// How several writers divide one partition: its buckets are dealt out in turn, starting with a writer that depends
/// on the partition. Fixed buckets get the writers that Java gives them.
class Shares {
 public:
  Shares(const TableSchema& schema, const BucketOptions& options, const std::string& partition_row, int32_t writers);

  int32_t writers() const { return static_cast<int32_t>(writers_); }
  int32_t OwnerOf(uint32_t bucket) const { return static_cast<int32_t>((first_ + (bucket % writers_)) % writers_); }
  /// The writer that chooses the bucket of a new key.
  int32_t AssignerOf(uint32_t hash) const { return OwnerOf(hash % assigners_); }
  int32_t FirstBucketOf(uint32_t writer) const { return static_cast<int32_t>((writer + writers_ - first_) % writers_); }

 private:
  uint32_t writers_;
  uint32_t first_ = 0;
  uint32_t assigners_;
};

/// The buckets that `writers` writers spread a partition's rows over: -1 if that is not fixed, and 0 if it depends on
/// how many rows there will be.
int32_t BucketCountOf(const TableSchema& schema, const BucketOptions& options, const Partition& partition,
                      int32_t writers);

/// Chooses dynamic buckets for new keys: the first of one writer's that has room.
class BucketFiller {
 public:
  BucketFiller(const TableSchema& schema, const Partition& partition, const Shares& shares, int32_t writer);

  /// Once all are full, `hash` spreads the keys.
  int32_t Next(uint32_t hash) {
    if (room_ <= 0 && !MoveOn()) return Overflow(hash);
    --room_;
    return static_cast<int32_t>(filling_);
  }
  /// Fails if buckets ran out, unless the table asks for that.
  Status Check() const;

 private:
  int64_t RoomIn(int64_t bucket) const;
  bool MoveOn();
  int32_t Overflow(uint32_t hash) const;

  const Options* options_;
  std::vector<int64_t> stored_keys_;
  int64_t limit_;
  int64_t first_;
  int64_t step_;
  /// The writer's buckets before this one are full.
  int64_t filling_;
  int64_t room_ = 0;
};

}  // namespace limno::paimon
