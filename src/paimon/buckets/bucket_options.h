#pragma once

#include <span>

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// What only the choice of buckets needs. 0 stands for an option that is not set.
struct BucketOptions {
  int64_t initial_buckets = 0;
  int64_t assigners = 0;
  bool places_batches = true;
  int64_t most_estimated_buckets = 0;
  int64_t default_buckets = 0;
  int64_t bucket_rows = 0;
  int64_t bucket_bytes = 0;

  /// The buckets that so many postponed rows call for.
  int32_t Estimate(int64_t rows, int64_t bytes) const;
};

std::span<const OptionSpec<BucketOptions>> BucketSpecs();
Result<BucketOptions> BucketOptionsOf(const TableSchema& schema);

/// Checks these options, `bucket`, `bucket-key` and the bucket function.
Status CheckBucketOptions(const TableSchema& schema);

/// Whether writers must find the partition that has each key. With fixed or postponed buckets, a key that changes its
/// partition is left to the input, which must retract the old row.
inline bool TracksKeys(const TableSchema& schema) { return schema.dynamic_buckets() && schema.cross_partition(); }
inline bool HasHashIndex(const TableSchema& schema) { return schema.dynamic_buckets() && !schema.cross_partition(); }
inline bool LogsInput(const TableSchema& schema) {
  return schema.keyed() && schema.options.changelog_producer == ChangelogProducer::kInput;
}

}  // namespace limno::paimon
