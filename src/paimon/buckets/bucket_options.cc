#include "paimon/buckets/bucket_options.h"

#include <algorithm>
#include <array>

#include "paimon/buckets/bucket_function.h"

namespace limno::paimon {
namespace {

using namespace option;
using O = BucketOptions;

constexpr auto kSpecs = std::to_array<OptionSpec<O>>({
    {"dynamic-bucket.initial-buckets", "", "The most routed writers that add buckets to one partition.",
     Count<&O::initial_buckets, 1>},
    {"dynamic-bucket.assigner-parallelism", "", "Another such limit. The lower one holds.", Count<&O::assigners, 1>},
    {"postpone.batch-write-fixed-bucket", "true", "With false, written rows wait for `limno optimize` to place them.",
     Flag<&O::places_batches>},
    {"postpone.batch-write-fixed-bucket.max-parallelism", "2048",
     "The most buckets that a write chooses for a partition.", Count<&O::most_estimated_buckets, 1>},
    {"postpone.default-bucket-num", "", "The buckets of a partition that gets its first ones, in place of an estimate.",
     Count<&O::default_buckets, 1>},
    {"postpone.target-row-num-per-bucket", "", "Estimates a partition's buckets by rows, not by size.",
     Count<&O::bucket_rows, 1, INT64_MAX>},
    {"postpone.target-size-per-bucket", "1 gb", "The size of a bucket in that estimate.", Size<&O::bucket_bytes>},
});

Status CheckBucketKey(const TableSchema& schema) {
  const bool named = !Trim(schema.options.bucket_key).empty();
  if (named && schema.options.bucket == -1) {
    return Invalid("option bucket-key needs a fixed number of buckets, such as bucket=4");
  }
  if (!named && schema.options.bucket > 0 && !schema.keyed()) {
    return Invalid("a table with fixed buckets needs a primary key or the option bucket-key");
  }
  for (const Field& field : named ? schema.bucket_key : Schema{}) {
    if (FindField(schema.partition, field.id) != nullptr) {
      return Invalid("option bucket-key: \"{}\" is a partition column", field.name);
    }
    if (schema.keyed() && FindField(schema.key, field.id) == nullptr) {
      return Invalid("option bucket-key: \"{}\" is not in the primary key", field.name);
    }
  }
  return schema.options.bucket == -1 ? Status{} : CheckBucketFunction(schema);
}

}  // namespace

int32_t BucketOptions::Estimate(int64_t rows, int64_t bytes) const {
  const auto [amount, each] = bucket_rows > 0 ? std::pair(rows, bucket_rows) : std::pair(bytes, bucket_bytes);
  return static_cast<int32_t>(std::clamp<int64_t>(((amount - 1) / each) + 1, 1, INT32_MAX));
}

std::span<const OptionSpec<BucketOptions>> BucketSpecs() { return kSpecs; }

Result<BucketOptions> BucketOptionsOf(const TableSchema& schema) {
  BucketOptions options;
  LIMNO_TRY(ApplyOptions(BucketSpecs(), schema.raw_options, options));
  return options;
}

Status CheckBucketOptions(const TableSchema& schema) {
  const Options& options = schema.options;
  LIMNO_TRY(BucketOptionsOf(schema));
  if (options.bucket == 0) return Invalid("option bucket: use a number above 0, or -1");
  if (options.bucket == kPostponedBucket && !schema.keyed()) return Invalid("option bucket: -2 needs a primary key");
  if (options.max_buckets == 0) return Invalid("option dynamic-bucket.max-buckets: use a number above 0, or -1");
  if (schema.cross_partition() && !schema.sequence_fields.empty()) {
    return Invalid("option sequence.field needs a primary key that has all partition columns");
  }
  return CheckBucketKey(schema);
}

}  // namespace limno::paimon
