#include "paimon/read/scan.h"

#include <algorithm>
#include <set>

#include "model/domain.h"
#include "paimon/buckets/bucket_function.h"
#include "paimon/buckets/postponed_split.h"
#include "paimon/changes/changes.h"
#include "paimon/features.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/fallback.h"
#include "paimon/read/file_indexes.h"
#include "paimon/read/packer.h"
#include "paimon/read/split.h"
#include "paimon/system/system_tables.h"
#include "paimon/write/file_options.h"

namespace limno::paimon {
namespace {

constexpr int64_t kMostPinnedKeys = 10'000;

// The `BucketNumbers` of all bucket keys that the filter can keep, if it pins them to a short list.
Result<std::optional<std::vector<int64_t>>> PinnedNumbers(const Store& store, const Predicate& filter) {
  const TableSchema& schema = store.schema();
  // Without a key, rows were hashed by all the columns that the table had at the time.
  const bool has_key = schema.keyed() || !schema.options.bucket_key.empty();
  if (schema.options.bucket == -1 || !has_key || !CheckBucketFunction(schema).ok()) return std::nullopt;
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
  std::vector<int64_t> numbers;
  for (int64_t key = 0; key < keys; ++key) {
    std::vector<Column> columns;
    for (size_t i = 0, rest = key; i < choices.size(); rest /= choices[i++].size()) {
      const Value& value = choices[i][rest % choices[i].size()];
      columns.push_back(LIMNO_TRY(Repeat(value, schema.bucket_key[i].type, 1, store.context())));
    }
    numbers.append_range(LIMNO_TRY(BucketNumbers(schema, columns, 1, store.context())));
  }
  return numbers;
}

bool MayHold(const ManifestEntry& entry, const std::optional<std::vector<int64_t>>& numbers) {
  const auto lands_here = [&](int64_t number) { return FixedBucket(number, entry.total_buckets) == entry.bucket; };
  return !numbers || entry.total_buckets <= 0 || std::ranges::any_of(*numbers, lands_here);
}

// What may drop a row before it is merged. A row that fails a filter on values may still hide older rows that pass it.
Predicate BeforeMerging(const TableSchema& schema, const Predicate& filter) {
  return Restrict(filter, [&](int32_t id) {
    return FindField(schema.key, id) != nullptr || FindField(schema.partition, id) != nullptr;
  });
}

class Planner {
 public:
  Planner(const Store& store, Predicate filter, bool fallback)
      : store_(store), schema_(store.schema()), filter_(std::move(filter)), fallback_(fallback) {
    // Above level 0 such a table has each key in one file.
    file_filter_ = !schema_.keyed() || schema_.hides_level_0() ? filter_ : BeforeMerging(schema_, filter_);
  }

  // Passes over the partitions that are `taken`, and adds the others to them.
  Result<Splits> Plan(std::set<std::string>& taken) {
    use_indexes_ = !filter_.KeepsAll() && LIMNO_TRY(FileOptionsOf(schema_)).read_indexes;
    SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store_));
    const std::optional<std::vector<int64_t>> numbers = LIMNO_TRY(PinnedNumbers(store_, filter_));
    for (const Partition* partition : LIMNO_TRY(files.Select(filter_))) {
      if (!taken.insert(partition->row).second) continue;
      const auto place = std::make_shared<const Place>(
          store_, Partition{.row = partition->row, .values = partition->values, .directory = partition->directory},
          LIMNO_TRY(DeletionVectorsOf(store_, *partition)), fallback_);
      if (schema_.options.read_postponed && partition->buckets.contains(kPostponedBucket)) {
        splits_.push_back(SplitWithPostponed(place, *partition));
        continue;
      }
      for (const auto& [bucket, entries] : partition->buckets) {
        if (bucket != kPostponedBucket && MayHold(*entries.front(), numbers)) LIMNO_TRY(AddBucket(place, entries));
      }
    }
    return std::move(splits_);
  }

 private:
  Result<Files> Matching(const Predicate& filter, const Files& files, const Place& place) const {
    Files kept;
    for (const File& entry : files) {
      const Match match = LIMNO_TRY(MatchFile(store_, filter, entry->file, place.partition.values));
      if (match == Match::kSome && use_indexes_ && LIMNO_TRY(RuledOutByIndex(store_, filter, entry->file))) continue;
      if (match != Match::kNone) kept.push_back(entry);
    }
    return kept;
  }

  Status AddBucket(const std::shared_ptr<const Place>& place, Files files) {
    // Until a compaction has marked the rows that they replace, the new rows of such a table are not visible.
    if (schema_.hides_level_0()) std::erase_if(files, [](const File& entry) { return entry->file.level == 0; });
    files = LIMNO_TRY(Matching(file_filter_, files, *place));
    Packer packer(schema_.options, splits_, [&] { return std::make_shared<DataSplit>(place); });
    for (Overlap& group : LIMNO_TRY(GroupFiles(schema_, std::move(files)))) {
      const Files members = Flatten(group);
      // Where rows combine, the result may lie outside the statistics of every file.
      const bool combines = group.size() > 1 && (schema_.options.merge_engine == MergeEngine::kPartialUpdate ||
                                                 schema_.options.merge_engine == MergeEngine::kAggregation);
      if (schema_.keyed() && !combines && LIMNO_TRY(Matching(filter_, members, *place)).empty()) continue;
      packer.RoomFor(members).groups.push_back(std::move(group));
    }
    return {};
  }

  const Store& store_;
  const TableSchema& schema_;
  Predicate filter_;
  Predicate file_filter_;
  bool fallback_;
  bool use_indexes_ = false;
  Splits splits_;
};

// Adds the splits of one schema to a plan.
class SplitReader {
 public:
  SplitReader(const Store& store, ReadPlan& plan, bool use_indexes)
      : store_(store),
        plan_(plan),
        builder_(store, plan),
        key_filter_(BeforeMerging(store.schema(), plan.filter)),
        use_indexes_(use_indexes) {
    // A split that came as bytes may be read with the table's schema of another time.
    for (const int32_t id : TestedFields(plan.filter)) {
      const Field* own = FindField(store.schema().fields, id);
      same_types_ &= own == nullptr || SameValues(own->type, FindField(plan.filter_fields, id)->type);
    }
  }

  const TableSchema& schema() const { return store_.schema(); }

  Status Add(const Place& place, const Overlap& group) {
    const bool lifted = schema().hides_level_0() && std::ranges::all_of(group, [](const Files& run) {
                          return std::ranges::all_of(run, [](const File& entry) { return entry->file.level > 0; });
                        });
    const Predicate& filter = group.size() == 1 || lifted ? plan_.filter : key_filter_;
    Status picked;
    LIMNO_TRY(builder_.Add(place.partition, group, place.deleted, [&](const ManifestEntry& entry, Segment& segment) {
      segment.passes_filter &= same_types_;
      if (use_indexes_ && same_types_ && picked.ok()) picked = PickByIndex(store_, filter, entry.file, segment);
    }));
    return picked;
  }

 private:
  const Store& store_;
  const ReadPlan& plan_;
  SectionBuilder builder_;
  Predicate key_filter_;
  bool use_indexes_;
  bool same_types_ = true;
};

}  // namespace

Result<Splits> PlanSplits(const Store& store, const Predicate& filter) {
  std::set<std::string> taken;
  return Planner(store, filter, false).Plan(taken);
}

Result<ScanPlan> PlanScan(const Store& latest, const ScanOptions& options) {
  LIMNO_TRY(CheckReadable(latest.schema()));
  if (options.metadata_table) return PlanSystemTable(latest, options);
  if (options.changes || options.since_snapshot || options.since_tag || options.since_millis)
    return PlanChanges(latest, options);
  const Store store = LIMNO_TRY(latest.Travel(options));
  LIMNO_TRY(CheckReadable(store.schema()));
  ScanPlan plan{.options = options, .table_schema = store.schema().fields};
  if (store.snapshot() != nullptr) plan.snapshot_id = store.snapshot()->id;
  const std::optional<Store> fallback = LIMNO_TRY(FallbackOf(latest, store, options));
  for (size_t i = 0; fallback && i < plan.table_schema.size(); ++i) {
    plan.table_schema[i].type.nullable |= fallback->schema().fields[i].type.nullable;
  }
  const Predicate filter = LIMNO_TRY(Bind(options.filter, plan.table_schema));
  std::set<std::string> taken;
  plan.splits = LIMNO_TRY(Planner(store, filter, false).Plan(taken));
  if (fallback) plan.splits.append_range(LIMNO_TRY(Planner(*fallback, filter, true).Plan(taken)));
  return plan;
}

Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) {
  std::optional<SplitReader> reader;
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
    const Store& store = split->place->store;
    if (!reader || &reader->schema() != &store.schema()) {
      reader.emplace(store, plan, !plan.filter.KeepsAll() && LIMNO_TRY(FileOptionsOf(store.schema())).read_indexes);
    }
    for (const Overlap& group : split->groups) LIMNO_TRY(reader->Add(*split->place, group));
  }
  return {};
}

}  // namespace limno::paimon
