#pragma once

#include <optional>
#include <span>
#include <vector>

#include "paimon/buckets/shares.h"

namespace limno::paimon {

/// Which dynamic bucket of a partition holds the keys of each hash. For one thread at a time.
class HashIndex {
 public:
  /// The partition outlives it.
  static Result<HashIndex> Load(const Store& store, const Partition& partition);
  /// The hashes in one bucket's index file.
  static Result<std::vector<int32_t>> ReadHashes(const Store& store, const Partition& partition,
                                                 const IndexEntry& entry);

  /// Replaces each hash by its bucket, or by -1. Any number of threads may do so at once.
  void Find(std::span<int32_t> hashes) const;
  /// Replaces each hash by its bucket, which `filler` chooses for new ones.
  void Assign(std::span<int32_t> hashes, BucketFiller& filler);
  /// Puts all the hashes into a bucket. If one is in another bucket, returns false and changes nothing.
  bool Place(std::span<const int32_t> hashes, int32_t bucket);

  /// If a bucket has no more hashes than an index file whose hashes were placed in it, takes that file as the bucket's.
  bool Adopt(const IndexEntry& entry);
  /// Writes the index file of each bucket that has hashes that are in no file yet.
  Result<std::vector<IndexEntry>> WriteChanged(NewFiles& new_files);

 private:
  static constexpr int32_t kFree = -1;

  struct Slot {
    int32_t hash = 0;
    int32_t bucket = kFree;
  };

  struct Bucket {
    std::vector<int32_t> hashes;
    size_t stored = 0;
  };

  HashIndex(Store store, const Partition& partition) : store_(std::move(store)), partition_(&partition) {}

  size_t SlotOf(int32_t hash) const;
  void Reserve(size_t more);
  void Insert(Slot& slot, int32_t hash, int32_t bucket);
  /// Calls `visit(position, slot)` for each hash, asking for memory ahead of need.
  static void VisitSlots(auto& index, std::span<const int32_t> hashes, auto visit);

  Store store_;
  const Partition* partition_;
  std::vector<Slot> slots_ = std::vector<Slot>(1);
  size_t size_ = 0;
  std::vector<Bucket> buckets_;
};

}  // namespace limno::paimon
