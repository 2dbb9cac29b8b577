#include <algorithm>
#include <mutex>

#include "merge/key_table.h"
#include "paimon/buckets/bucket_function.h"
#include "paimon/buckets/buckets.h"
#include "paimon/buckets/key_join.h"
#include "paimon/buckets/partition_numbers.h"
#include "paimon/features.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/paths.h"
#include "paimon/write/hash_index.h"

namespace limno::paimon {
namespace {

// A stored key is known by the high bits of its hash, and the low ones hold its writer.
constexpr uint64_t kWriterBits = 0xffff;

class BucketRouter final : public RowRouter {
 public:
  BucketRouter(SnapshotFiles files, const BucketOptions& options, int32_t writers)
      : files_(std::move(files)),
        schema_(files_.store().schema()),
        context_(files_.store().context()),
        options_(options),
        writers_(writers) {
    if (schema_.bucketed()) key_ = TracksKeys(schema_) ? PrimaryKeyOf(schema_) : schema_.bucket_key;
    fields_ = UnionOf(schema_.partition, key_);
  }

  // A key must go to the writer that owns the bucket where it is.
  Status LearnStoredKeys() {
    const Shares shares(schema_, options_, "", writers_);
    const auto learn = [&](const Batch& keys, KeyPlace place) -> Status {
      const auto owner = static_cast<uint64_t>(shares.OwnerOf(place.bucket));
      for (const uint64_t hash : LIMNO_TRY(KeyHashes(keys.columns))) {
        if (std::cmp_not_equal(owner, shares.AssignerOf(hash >> 32))) strays_.push_back((hash & ~kWriterBits) | owner);
      }
      if (std::ssize(strays_) * 16 <= context_.memory_limit()) return {};
      return Unsupported("routing needs 16 bytes for each key of {}, which is more than the memory limit",
                         files_.store().root());
    };
    LIMNO_TRY(ReadLiveKeys(files_, [](const DataFile&) { return true; }, learn));
    std::ranges::sort(strays_);
    return {};
  }

  const Schema& schema() const override { return fields_; }

  Result<Routes> Route(const Batch& rows) const override {
    PartitionNumbers numbers(schema_, context_);
    const std::vector<uint32_t> partitions = LIMNO_TRY(numbers.Of(rows, fields_));
    const size_t count = rows.rows;
    Routes routes{{}, std::vector<int32_t>(count), std::vector<int32_t>(count), std::vector<int32_t>(count)};
    std::vector<const Target*> targets;
    for (size_t i = 0; i < numbers.size(); ++i) {
      targets.push_back(LIMNO_TRY(TargetOf(numbers.row(i))));
      routes.partitions.push_back(targets.back()->name);
    }
    const std::vector<int64_t> hashes = LIMNO_TRY(HashesOf(rows));
    LIMNO_TRY(ForEachStretch(partitions, count, [&](uint32_t number, size_t begin, size_t end) {
      std::ranges::fill(std::span(routes.partition).subspan(begin, end - begin), number);
      RouteStretch(*targets[number], hashes, begin, end, routes);
      return Status{};
    }));
    return routes;
  }

 private:
  struct Target {
    std::string name;
    Shares shares;
    int32_t bucket_count = 0;
    std::optional<HashIndex> index;
  };

  Result<const Target*> TargetOf(const std::string& row) const {
    const std::scoped_lock lock(mutex_);
    if (const auto found = targets_.find(row); found != targets_.end()) return &found->second;
    const Partition& partition = *LIMNO_TRY(files_.Find(row));
    const std::string top = LIMNO_TRY(PartitionDirectory(files_.store(), {}));
    Target target{partition.values.empty() ? "" : partition.directory.substr(top.size() + 1),
                  Shares(schema_, options_, row, writers_), BucketCountOf(schema_, options_, partition, writers_)};
    if (HasHashIndex(schema_)) target.index = LIMNO_TRY(HashIndex::Load(files_.store(), partition));
    return &targets_.emplace(row, std::move(target)).first->second;
  }

  Result<std::vector<uint64_t>> KeyHashes(std::span<const Column> columns) const {
    return HashKeys(*LIMNO_TRY(NormalizeKeys(key_, columns, Direction::kAscending, context_)));
  }

  Result<std::vector<int64_t>> HashesOf(const Batch& rows) const {
    const std::vector<Column> key = ColumnsOf(rows, fields_, key_);
    if (key.empty()) return std::vector<int64_t>{};
    if (TracksKeys(schema_)) return std::vector<int64_t>(std::from_range, LIMNO_TRY(KeyHashes(key)));
    if (!HasHashIndex(schema_)) return BucketNumbers(schema_, key, rows.rows, context_);
    return std::vector<int64_t>(std::from_range, LIMNO_TRY(HashRows(key_, key, rows.rows, context_)));
  }

  int32_t WriterOfKey(uint64_t hash, const Shares& shares) const {
    const auto found = std::ranges::lower_bound(strays_, hash & ~kWriterBits);
    const bool stray = found != strays_.end() && (*found ^ hash) <= kWriterBits;
    return stray ? static_cast<int32_t>(*found & kWriterBits) : shares.AssignerOf(hash >> 32);
  }

  void RouteStretch(const Target& target, std::span<const int64_t> hashes, size_t begin, size_t end,
                    Routes& routes) const {
    const Shares& shares = target.shares;
    const auto each = [&](auto route) {
      for (size_t row = begin; row < end; ++row) std::tie(routes.bucket[row], routes.writer[row]) = route(row);
    };
    if (!schema_.bucketed()) {
      // Any writer will do, so each gets a slice of the batch.
      each([&](size_t row) { return std::pair(0, shares.OwnerOf(row * writers_ / routes.writer.size())); });
    } else if (TracksKeys(schema_)) {
      each([&](size_t row) { return std::pair(-1, WriterOfKey(hashes[row], shares)); });
    } else if (target.index) {
      const std::span buckets = std::span(routes.bucket).subspan(begin, end - begin);
      std::ranges::copy(hashes.subspan(begin, end - begin), buckets.begin());
      target.index->Find(buckets);
      each([&](size_t row) {
        const int32_t bucket = routes.bucket[row];
        return std::pair(bucket, bucket < 0 ? shares.AssignerOf(hashes[row]) : shares.OwnerOf(bucket));
      });
    } else if (schema_.postponed_buckets() && !options_.places_batches) {
      each([&](size_t row) { return std::pair(kPostponedBucket, shares.OwnerOf(FixedBucket(hashes[row], writers_))); });
    } else if (target.bucket_count == 0) {
      each([](size_t) { return std::pair(-1, 0); });
    } else {
      each([&](size_t row) {
        const int32_t bucket = FixedBucket(hashes[row], target.bucket_count);
        return std::pair(bucket, shares.OwnerOf(bucket));
      });
    }
  }

  mutable std::mutex mutex_;
  mutable SnapshotFiles files_;
  mutable std::map<std::string, Target> targets_;
  const TableSchema& schema_;
  const Context& context_;
  BucketOptions options_;
  int32_t writers_;
  Schema key_;
  Schema fields_;
  /// With cross-partition upsert: the keys whose bucket is not one of their assigner's, sorted.
  std::vector<uint64_t> strays_;
};

}  // namespace

Result<std::unique_ptr<RowRouter>> NewRouter(const Store& store, int32_t writer_count) {
  const TableSchema& schema = store.schema();
  LIMNO_TRY(CheckWritable(schema));
  if (TracksKeys(schema) && std::cmp_greater(writer_count, INT16_MAX)) {
    return Invalid("at most {} writers can share a table with cross-partition upsert", INT16_MAX);
  }
  auto router =
      std::make_unique<BucketRouter>(schema.bucketed() ? LIMNO_TRY(SnapshotFiles::Load(store)) : SnapshotFiles(store),
                                     LIMNO_TRY(BucketOptionsOf(schema)), writer_count);
  if (TracksKeys(schema) && writer_count > 1) LIMNO_TRY(router->LearnStoredKeys());
  return router;
}

}  // namespace limno::paimon
