#include "paimon/read/scan.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/domain.h"
#include "paimon/changes/changes.h"
#include "paimon/features.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/split.h"
#include "paimon/system/system_tables.h"

namespace limno::paimon {
namespace {

constexpr int64_t kMostPinnedKeys = 10'000;

// The hashes of all bucket keys that the filter can keep, if it pins them to a short list.
Result<std::optional<std::vector<int32_t>>> PinnedHashes(const Store& store, const Predicate& filter) {
  const TableSchema& schema = store.schema();
  if (schema.options.bucket <= 0 || schema.options.bucket_function != BucketFunction::kDefault) return std::nullopt;
  std::vector<std::vector<Value>> choices;
  int64_t keys = 1;
  for (const Field& field : schema.bucket_key) {
    std::optional<std::vector<Value>> values = PinnedValues(filter, field.id);
    // 0.0 and -0.0 are equal in a filter, but hash differently.
    if (!values || IsReal(field.type)) return std::nullopt;
    keys *= std::ssize(*values);
    if (keys > kMostPinnedKeys) return std::nullopt;
    choices.push_back(*std::move(values));
  }
  std::vector<int32_t> hashes;
  for (int64_t key = 0; key < keys; ++key) {
    std::vector<Column> columns;
    for (size_t i = 0, rest = key; i < choices.size(); rest /= choices[i++].size()) {
      const Value& value = choices[i][rest % choices[i].size()];
      columns.push_back(LIMNO_TRY(Repeat(value, schema.bucket_key[i].type, 1, store.context())));
    }
    hashes.append_range(LIMNO_TRY(HashRows(schema.bucket_key, columns, 1, store.context())));
  }
  return hashes;
}

class Planner {
 public:
  Planner(const Store& store, Predicate filter) : store_(store), schema_(store.schema()), filter_(std::move(filter)) {
    // A file that fails a filter on values may still hide older rows that pass it.
    const bool merged = schema_.keyed() && !schema_.hides_level_0();
    file_filter_ = Restrict(filter_, [&](int32_t id) {
      return !merged || FindField(schema_.key, id) != nullptr || FindField(schema_.partition, id) != nullptr;
    });
  }

  Result<std::vector<std::shared_ptr<const Split>>> Plan() {
    SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store_));
    const std::optional<std::vector<int32_t>> hashes = LIMNO_TRY(PinnedHashes(store_, filter_));
    for (const Partition* partition : LIMNO_TRY(files.Select(filter_))) {
      const auto place = std::make_shared<const Place>(
          store_, Partition{.row = partition->row, .values = partition->values, .directory = partition->directory},
          LIMNO_TRY(DeletionVectorsOf(store_, *partition)));
      for (const auto& [bucket, entries] : partition->buckets) {
        if (bucket == kPostponedBucket) continue;
        const int32_t count = entries.front()->total_buckets;
        const auto lands_here = [&](int32_t hash) { return BucketOf(hash, count) == bucket; };
        if (!hashes || count <= 0 || std::ranges::any_of(*hashes, lands_here)) LIMNO_TRY(AddBucket(place, entries));
      }
    }
    return std::move(splits_);
  }

 private:
  Result<Files> Matching(const Predicate& filter, const Files& files, const Place& place) const {
    Files kept;
    for (const File& entry : files) {
      if (LIMNO_TRY(MatchFile(store_, filter, entry->file, place.partition.values)) != Match::kNone)
        kept.push_back(entry);
    }
    return kept;
  }

  Status AddBucket(const std::shared_ptr<const Place>& place, const Files& entries) {
    Files files = LIMNO_TRY(Matching(file_filter_, entries, *place));
    // Until a compaction has marked the rows that they replace, the new rows of such a table are not visible.
    if (schema_.hides_level_0()) {
      std::erase_if(files, [](const File& entry) { return entry->file.level == 0; });
    }
    std::shared_ptr<DataSplit> split;
    int64_t weight = 0;
    for (Overlap& group : LIMNO_TRY(GroupFiles(schema_, std::move(files)))) {
      const Files members = Flatten(group);
      // Where rows combine, the result may lie outside the statistics of every file.
      const bool combines = group.size() > 1 && (schema_.options.merge_engine == MergeEngine::kPartialUpdate ||
                                                 schema_.options.merge_engine == MergeEngine::kAggregation);
      if (schema_.keyed() && !combines && LIMNO_TRY(Matching(filter_, members, *place)).empty()) continue;
      const int64_t cost = std::max(TotalBytes(members), schema_.options.open_file_bytes);
      if (!split || weight + cost > schema_.options.split_bytes) {
        splits_.push_back(split = std::make_shared<DataSplit>(place));
        weight = 0;
      }
      weight += cost;
      split->groups.push_back(std::move(group));
    }
    return {};
  }

  const Store& store_;
  const TableSchema& schema_;
  Predicate filter_;
  Predicate file_filter_;
  std::vector<std::shared_ptr<const Split>> splits_;
};

}  // namespace

Result<ScanPlan> PlanScan(const Store& latest, const ScanOptions& options) {
  LIMNO_TRY(CheckReadable(latest.schema()));
  if (options.metadata_table) return PlanSystemTable(latest, options);
  if (options.changes || options.since_snapshot || options.since_tag || options.since_millis)
    return PlanChanges(latest, options);
  const Store store = LIMNO_TRY(latest.Travel(options));
  LIMNO_TRY(CheckReadable(store.schema()));
  ScanPlan plan{.options = options, .table_schema = store.schema().fields};
  if (store.snapshot() != nullptr) plan.snapshot_id = store.snapshot()->id;
  plan.splits = LIMNO_TRY(Planner(store, LIMNO_TRY(Bind(options.filter, plan.table_schema))).Plan());
  return plan;
}

Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) {
  std::optional<SectionBuilder> builder;
  const TableSchema* schema = nullptr;
  for (const std::shared_ptr<const Split>& any : splits) {
    if (const auto* own = dynamic_cast<const SelfReadingSplit*>(any.get())) {
      LIMNO_TRY(own->AddTo(plan));
      continue;
    }
    const auto* split = dynamic_cast<const DataSplit*>(any.get());
    if (split == nullptr) return Invalid("a split is not one of a Paimon table");
    if (split->streaming || split->before) {
      LIMNO_TRY(AddChangeSplit(*split, plan));
      continue;
    }
    const Place& place = *split->place;
    if (schema != &place.store.schema()) builder.emplace(place.store, plan);
    schema = &place.store.schema();
    for (const Overlap& group : split->groups) LIMNO_TRY(builder->Add(place.partition, group, place.deleted));
  }
  return {};
}

}  // namespace limno::paimon
