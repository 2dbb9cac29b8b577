#include <algorithm>
#include <ranges>

#include "paimon/buckets/buckets.h"
#include "paimon/buckets/stored_rows.h"
#include "paimon/features.h"
#include "paimon/life/alter.h"
#include "paimon/write/compaction.h"
#include "paimon/write/increment_writer.h"
#include "paimon/write/rebase.h"
#include "paimon/write/snapshot_writer.h"
#include "paimon/write/streaming_writers.h"
#include "paimon/write/writer.h"

namespace limno::paimon {
namespace {

constexpr int kMostWritings = 4;

std::set<std::string> ContentsOf(const Partition& partition) {
  std::set<std::string> contents;
  for (const File& file : PlacedFiles(partition)) contents.insert(file->Identity());
  for (const IndexEntry& index : partition.indexes) contents.insert(index.name);
  return contents;
}

// An overwrite has no changelog, so it must not be the first to merge rows whose changes a compaction has yet to log.
Status CheckChangesLogged(const TableSchema& schema, const Partition& partition) {
  if (ChangesAreLogged(schema, PlacedFiles(partition))) return {};
  return Invalid("{} has changes that are not in the changelog yet; run `limno optimize --full` first",
                 partition.directory);
}

class Rescaler {
 public:
  Rescaler(int32_t buckets, const Expression& partitions, NewFiles& new_files)
      : buckets_(buckets), partitions_(partitions), new_files_(new_files) {}

  Status Change(SnapshotFiles& files) {
    const Store& store = files.store();
    if (store.schema().options.bucket == -1) {
      return Invalid("{} has no fixed number of buckets to change (bucket=-1)", store.root());
    }
    std::vector<Increment> before;
    for (const Partition* partition :
         LIMNO_TRY(files.Select(LIMNO_TRY(BindToPartitions(partitions_, store.schema()))))) {
      if (partition->BucketCount(buckets_) == buckets_) continue;
      LIMNO_TRY(CheckChangesLogged(store.schema(), *partition));
      before.push_back({partition->row, PlacedFiles(*partition)});
    }
    LIMNO_TRY(CheckNoStreamingWriter(store, before, ""));
    std::vector<Increment> after;
    for (const Increment& old : before) {
      const Partition& partition = *LIMNO_TRY(files.Find(old.partition));
      after.append_range(LIMNO_TRY(Rescaled(store, partition)));
      files.Remove(old.files);
      files.SwapIndexes(std::vector(partition.indexes), {});
    }
    LIMNO_TRY(Apply(std::move(after), files, 0, new_files_));
    return {};
  }

 private:
  struct Written {
    std::set<std::string> from;
    std::vector<Increment> increments;
    int times = 0;
  };

  // An earlier attempt's files serve again, unless a commit has changed their partition.
  Result<std::vector<Increment>> Rescaled(const Store& store, const Partition& partition) {
    Written& written = written_[partition.row];
    std::set<std::string> contents = ContentsOf(partition);
    if (contents == written.from) return written.increments;
    if (++written.times > kMostWritings) {
      return Fail(ErrorKind::kConflict,
                  "{} keeps changing while it is rescaled; stop its writers. Nothing was committed",
                  partition.directory);
    }
    const TableSchema& schema = store.schema();
    ReadPlan plan = CopyPlan(schema, Retractions::kApply);
    LIMNO_TRY(
        AddMerged(store, partition, PlacedFiles(partition), LIMNO_TRY(DeletionVectorsOf(store, partition)), plan));
    SnapshotFiles nothing(store);
    const auto top_level = static_cast<int32_t>(schema.keyed() ? schema.options.levels - 1 : 0);
    const auto writer =
        LIMNO_TRY(IncrementWriter::With({.buckets = buckets_, .level = top_level}, nothing, new_files_));
    LIMNO_TRY(writer->Write(std::move(plan)));
    written.from = std::move(contents);
    return written.increments = LIMNO_TRY(writer->Finish());
  }

  int32_t buckets_;
  const Expression& partitions_;
  NewFiles& new_files_;
  std::map<std::string, Written> written_;
};

}  // namespace

Result<CommitResult> Rescale(const Address& address, int32_t buckets, const Expression& partitions) {
  if (buckets < 1) return Invalid("the number of buckets must be above 0, not {}", buckets);
  const Store store = LIMNO_TRY(Store::Open(address));
  const TableSchema& schema = store.schema();
  const bool whole_table = LIMNO_TRY(BindToPartitions(partitions, schema)).KeepsAll();
  NewFiles new_files(address.context);
  Rescaler rescaler(buckets, partitions, new_files);
  const CommitResult result{
      LIMNO_TRY(CommitSnapshot(address, {"OVERWRITE"}, std::bind_front(&Rescaler::Change, &rescaler), new_files))};

  if (!whole_table) return result;
  const SetOption option{schema.postponed_buckets() ? "postpone.default-bucket-num" : "bucket",
                         std::to_string(buckets)};
  const auto given = schema.raw_options.find(option.key);
  if (given != schema.raw_options.end() && given->second == option.value) return result;
  LIMNO_TRY(Naming("the rows were rescaled, but the option " + option.key + " was not set",
                   Alter(address, std::array{TableChange(option)})));
  return result;
}

}  // namespace limno::paimon
