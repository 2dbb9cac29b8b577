#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "paimon/buckets/bucket_writer.h"
#include "paimon/buckets/partition_numbers.h"
#include "paimon/write/hash_index.h"
#include "paimon/write/message.h"

namespace limno::paimon {

class KeyPlacer;

/// Routes rows to their partitions and buckets, and writes files whose rows are newer than all in `base`.
/// For one thread at a time.
class IncrementWriter {
 public:
  struct Settings {
    /// Sequence numbers skip this many, which leaves room for commits that come first.
    int64_t sequence_gap = 0;
    bool changelog = false;
    /// Rows go to the postponed bucket.
    bool postpone = false;
    /// Of each partition, in place of what the table says.
    std::optional<int32_t> buckets;
    int32_t level = 0;
    int32_t writer_number = 0;
    int32_t writer_count = 1;
    /// `base` is empty, whatever the table has.
    bool overwrite = false;
  };

  /// For a user's rows. `base` and `new_files` outlive the writer.
  static Result<std::unique_ptr<IncrementWriter>> New(SnapshotFiles& base, NewFiles& new_files,
                                                      const WriteOptions& options, int64_t sequence_gap = 0);
  static Result<std::unique_ptr<IncrementWriter>> With(const Settings& settings, SnapshotFiles& base,
                                                       NewFiles& new_files);
  /// Writes an increment's rows and changelog again, each from its own files. The result has no files if it has none.
  static Result<Increment> Reroute(const Increment& increment, Settings settings, SnapshotFiles& base,
                                   NewFiles& new_files);
  IncrementWriter(const IncrementWriter&) = delete;
  IncrementWriter& operator=(const IncrementWriter&) = delete;
  ~IncrementWriter();

  /// `rows` has the table's fields. `kinds` is null if all are inserts.
  Status Write(Batch rows, Column kinds);
  /// Writes the rows of a plan of `RowFields`.
  Status Write(ReadPlan plan) { return Copy(std::move(plan), Into::kBoth); }
  Result<std::vector<Increment>> Finish();

 private:
  enum class Into { kData, kChangelog, kBoth };

  struct Target {
    /// Holds the partition where its files are of no interest.
    Partition unread;
    const Partition* partition = nullptr;
    int32_t bucket_count = 0;
    /// Its rows go to one bucket, until it is known how many they need.
    bool provisional = false;
    int64_t rows = 0;
    std::optional<HashIndex> index;
    std::optional<BucketFiller> filler;
    std::unordered_map<int32_t, uint32_t> destinations;
  };

  IncrementWriter(const Settings& settings, SnapshotFiles& base, NewFiles& new_files);

  Status Start();
  Status AddTarget(const std::string& row);
  /// One for each row, or one for all.
  Result<std::vector<int32_t>> BucketsOf(const Batch& rows, std::span<const uint32_t> targets);
  uint32_t DestinationOf(Target& target, int32_t bucket);
  /// Chooses the buckets unless they are given.
  Status Route(Batch rows, Column kinds, std::span<const int32_t> buckets, Into into);
  Status Copy(ReadPlan plan, Into into);
  Result<Increment> IncrementOf(Target& target);
  Result<Increment> Spread(Increment increment, const Target& target);

  Settings settings_;
  SnapshotFiles& base_;
  NewFiles& new_files_;
  const TableSchema& schema_;
  const Context& context_;
  BucketOptions options_;
  /// The files by which a router has counted buckets, if they are not `base_`.
  std::optional<SnapshotFiles> routed_by_;
  PartitionNumbers numbers_;
  std::deque<Target> targets_;
  /// What the placements of all data files share.
  Placement placement_;
  /// How postponed rows will combine. One that it refused then would block its partition for good.
  std::shared_ptr<const Fold> later_fold_;
  std::unique_ptr<KeyPlacer> placer_;
  std::optional<BucketWriter> data_;
  std::optional<BucketWriter> changelog_;
};

}  // namespace limno::paimon
