#include "paimon/buckets/shares.h"

#include <algorithm>

#include "base/murmur.h"
#include "paimon/buckets/partition_numbers.h"

namespace limno::paimon {
namespace {

// Java keeps the numbers of dynamic buckets in 16 bits.
constexpr int64_t kMostBuckets = INT16_MAX;
constexpr uint32_t kRowHashSeed = 42;

}  // namespace

Shares::Shares(const TableSchema& schema, const BucketOptions& options, const std::string& partition_row,
               int32_t writers)
    : writers_(writers), assigners_(writers) {
  // A key that moves to another partition stays with its writer.
  if (!TracksKeys(schema)) {
    const int64_t hash = Murmur3(BareRow(partition_row), kRowHashSeed);
    first_ = static_cast<uint32_t>(std::min<int64_t>(std::abs(hash), INT32_MAX) % writers);
  }
  if (!schema.dynamic_buckets()) return;
  for (const int64_t most : {options.initial_buckets, options.assigners, schema.options.max_buckets, kMostBuckets}) {
    if (most > 0) assigners_ = std::min(assigners_, static_cast<uint32_t>(most));
  }
}

int32_t BucketCountOf(const TableSchema& schema, const BucketOptions& options, const Partition& partition,
                      int32_t writers) {
  if (!schema.postponed_buckets()) return partition.BucketCount(static_cast<int32_t>(schema.options.bucket));
  // Several writers cannot measure their rows together.
  const int64_t shared = writers == 1 ? 0 : std::min<int64_t>(writers, options.most_estimated_buckets);
  return partition.BucketCount(static_cast<int32_t>(options.default_buckets > 0 ? options.default_buckets : shared));
}

BucketFiller::BucketFiller(const TableSchema& schema, const Partition& partition, const Shares& shares, int32_t writer)
    : options_(&schema.options),
      limit_(options_->max_buckets > 0 ? options_->max_buckets : kMostBuckets),
      first_(shares.FirstBucketOf(writer)),
      step_(shares.writers()),
      filling_(first_) {
  const auto count = [&](int32_t bucket, int64_t keys) {
    if (bucket < 0 || bucket >= limit_) return;
    if (bucket >= std::ssize(stored_keys_)) stored_keys_.resize(bucket + 1);
    stored_keys_[bucket] += keys;
  };
  if (HasHashIndex(schema)) {
    for (const IndexEntry& index : partition.HashIndexes()) count(index.bucket, index.rows);
  } else {
    // An updated key counts twice until it is compacted. Only reading the whole bucket would tell.
    for (const auto& [bucket, files] : partition.buckets) {
      for (const File& entry : files) count(bucket, entry->file.rows - (2 * entry->file.retractions.value_or(0)));
    }
  }
  room_ = RoomIn(filling_);
}

int64_t BucketFiller::RoomIn(int64_t bucket) const {
  if (bucket >= limit_) return 0;
  return options_->bucket_target_rows -
         (bucket < std::ssize(stored_keys_) ? std::max<int64_t>(stored_keys_[bucket], 0) : 0);
}

bool BucketFiller::MoveOn() {
  while (room_ <= 0 && filling_ < limit_) room_ = RoomIn(filling_ += step_);
  return room_ > 0;
}

int32_t BucketFiller::Overflow(uint32_t hash) const {
  if (first_ >= limit_) return static_cast<int32_t>(hash % limit_);
  const int64_t owned = (limit_ - first_ + step_ - 1) / step_;
  return static_cast<int32_t>(first_ + (step_ * (hash / step_ % owned)));
}

Status BucketFiller::Check() const {
  if (filling_ < limit_ || options_->max_buckets > 0) return {};
  return Invalid("a partition would have over {} buckets; raise the option dynamic-bucket.target-row-num", limit_);
}

}  // namespace limno::paimon
