#include "paimon/buckets/stored_rows.h"

#include "paimon/write/data_files.h"

namespace limno::paimon {

std::map<int32_t, Files> ByBucket(const Files& files) {
  std::map<int32_t, Files> buckets;
  for (const File& file : files) buckets[file->bucket].push_back(file);
  return buckets;
}

Files PlacedFiles(const Partition& partition) {
  Files placed;
  for (const auto& [bucket, files] : partition.buckets) {
    if (bucket != kPostponedBucket) placed.append_range(files);
  }
  return placed;
}

Status AddAsStored(const Store& store, const Partition& partition, const Files& files, ReadPlan& plan) {
  SectionBuilder builder(store, plan);
  for (const File& file : files) plan.Add(LIMNO_TRY(builder.SegmentOf(partition, *file)));
  return {};
}

Status AddMerged(const Store& store, const Partition& partition, const Files& files, const DeletionVectors& deleted,
                 ReadPlan& plan) {
  SectionBuilder builder(store, plan);
  for (auto& [bucket, entries] : ByBucket(files)) {
    if (bucket == kPostponedBucket) {
      LIMNO_TRY(AddAsStored(store, partition, entries, plan));
      continue;
    }
    for (const Overlap& group : LIMNO_TRY(GroupFiles(store.schema(), std::move(entries)))) {
      LIMNO_TRY(builder.Add(partition, group, deleted));
    }
  }
  return {};
}

ReadPlan CopyPlan(const TableSchema& schema, Retractions retractions) {
  return {.fields = RowFields(schema, false), .retractions = retractions, .ordered = true, .sharers = 2};
}

}  // namespace limno::paimon
