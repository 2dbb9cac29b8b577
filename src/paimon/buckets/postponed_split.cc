#include "paimon/buckets/postponed_split.h"

#include <ranges>

#include "paimon/buckets/bucket_function.h"
#include "paimon/buckets/partition_numbers.h"
#include "paimon/buckets/postponed.h"
#include "paimon/buckets/stored_rows.h"
#include "table/reader.h"
#include "table/write_buffer.h"

namespace limno::paimon {
namespace {

class PostponedSplit final : public SelfReadingSplit {
 public:
  PostponedSplit(std::shared_ptr<const Place> place, Partition partition)
      : place_(std::move(place)), partition_(std::move(partition)) {}

  int64_t file_count() const override { return std::ssize(AllFiles()); }
  int64_t bytes() const override { return TotalBytes(AllFiles()); }
  int64_t stored_rows() const override {
    int64_t rows = 0;
    for (const File& entry : AllFiles()) rows += entry->file.rows;
    return rows;
  }

  Status AddTo(ReadPlan& plan) const override {
    const TableSchema& schema = place_->store.schema();
    std::map<int32_t, Segment> waiting = LIMNO_TRY(SortWaitingRows());
    std::map<int32_t, Files> buckets = ByBucket(PlacedFiles(partition_));
    for (const int32_t bucket : waiting | std::views::keys) buckets.try_emplace(bucket);
    SectionBuilder builder(place_->store, plan);
    for (auto& [bucket, files] : buckets) {
      Overlap runs;
      for (const Overlap& group : LIMNO_TRY(GroupFiles(schema, std::move(files)))) {
        runs.resize(std::max(runs.size(), group.size()));
        for (size_t i = 0; i < group.size(); ++i) runs[i].append_range(group[i]);
      }
      LIMNO_TRY(builder.Add(partition_, runs, place_->deleted));
      const auto newest = waiting.find(bucket);
      if (newest == waiting.end()) continue;
      newest->second.constants[SequenceField().id] = partition_.NextSequence(bucket);
      Section& section = plan.sections.back();
      section.runs.push_back({std::move(newest->second)});
      section.rule = LIMNO_TRY(RuleOf(schema));
      section.rule->sequence = SequenceField();
      section.rule->kind = KindField();
    }
    return {};
  }

 private:
  Files AllFiles() const { return {std::from_range, partition_.buckets | std::views::values | std::views::join}; }

  // One sorted spill file for each bucket that the postponed rows belong in.
  Result<std::map<int32_t, Segment>> SortWaitingRows() const {
    const Store& store = place_->store;
    const TableSchema& schema = store.schema();
    const Context& context = store.context();
    const int32_t count = partition_.BucketCount(1);
    ReadPlan plan = CopyPlan(schema);
    LIMNO_TRY(AddAsStored(store, partition_, PostponedFiles(partition_), plan));
    const Schema fields = plan.fields;
    std::vector<std::unique_ptr<SpillWriter>> spills(count);
    const auto open = [&](uint32_t bucket, int64_t block_bytes) -> Result<RowOutput*> {
      spills[bucket] = LIMNO_TRY(SpillWriter::Open(fields, block_bytes, context));
      return spills[bucket].get();
    };
    WriteBuffer sorter({.fields = fields, .rule = LIMNO_TRY(RuleOf(schema)), .open = open}, context);
    const std::unique_ptr<JobStream> stream = Read(std::move(plan), context);
    while (const std::optional<Batch> rows = LIMNO_TRY(stream->Next())) {
      const std::vector<int64_t> numbers =
          LIMNO_TRY(BucketNumbers(schema, ColumnsOf(*rows, fields, schema.bucket_key), rows->rows, context));
      std::vector<uint32_t> buckets(numbers.size());
      for (size_t row = 0; row < numbers.size(); ++row) buckets[row] = FixedBucket(numbers[row], count);
      LIMNO_TRY(sorter.Add(*rows, buckets));
    }
    LIMNO_TRY(sorter.Finish());
    std::map<int32_t, Segment> segments;
    for (int32_t bucket = 0; bucket < count; ++bucket) {
      if (spills[bucket]) segments.emplace(bucket, spills[bucket]->segment());
    }
    return segments;
  }

  std::shared_ptr<const Place> place_;
  Partition partition_;
};

}  // namespace

std::shared_ptr<const Split> SplitWithPostponed(std::shared_ptr<const Place> place, const Partition& partition) {
  return std::make_shared<PostponedSplit>(std::move(place), partition);
}

}  // namespace limno::paimon
