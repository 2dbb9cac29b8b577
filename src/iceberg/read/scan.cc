#include "iceberg/read/scan.h"

#include <chrono>
#include <numeric>
#include <ranges>

#include "iceberg/read/changes.h"
#include "iceberg/read/metadata_tables.h"
#include "iceberg/read/segments.h"

namespace limno::iceberg {
namespace {

// The ids that Iceberg reserves for the type of a change and for its commit.
constexpr int32_t kRowKindId = 2147483543;
constexpr int32_t kCommitId = 2147483541;

struct DataSplit final : Split {
  explicit DataSplit(std::shared_ptr<const Store> table) : store(std::move(table)) {}

  int64_t file_count() const override { return std::ssize(reads); }
  int64_t bytes() const override { return Sum(&ContentFile::bytes); }
  int64_t stored_rows() const override { return Sum(&ContentFile::rows) + (batch ? batch->rows : 0); }

  int64_t Sum(int64_t ContentFile::* measure) const {
    return std::transform_reduce(reads.begin(), reads.end(), int64_t{0}, std::plus{},
                                 [&](const FileRead& read) { return read.data->file.*measure; });
  }

  std::shared_ptr<const Store> store;
  std::vector<FileRead> reads;
  /// Rows of a metadata table.
  std::optional<Batch> batch;
};

Result<const Snapshot*> SnapshotAsOf(const Store& store, int64_t millis) {
  for (const SnapshotLogEntry& entry : store.metadata().snapshot_log | std::views::reverse) {
    if (entry.time_millis > millis) continue;
    if (const Snapshot* snapshot = store.metadata().FindSnapshot(entry.snapshot_id)) return snapshot;
    break;
  }
  return Fail(ErrorKind::kNotFound, "{} has no snapshot at or before {:%F %T} UTC", store.root(),
              std::chrono::sys_time(std::chrono::milliseconds(millis)));
}

Result<const Snapshot*> FindSnapshot(const Store& store, const ScanOptions& options) {
  const TableMetadata& metadata = store.metadata();
  if (options.snapshot.has_value() + options.tag.has_value() + options.as_of_millis.has_value() +
          options.branch.has_value() >
      1) {
    return Invalid("a scan takes only one of a snapshot, a tag, a branch and a time");
  }
  if (options.as_of_millis) return SnapshotAsOf(store, *options.as_of_millis);
  if (options.snapshot) {
    if (const Snapshot* snapshot = metadata.FindSnapshot(*options.snapshot)) return snapshot;
    return Fail(ErrorKind::kNotFound, "{} has no snapshot {}", store.root(), *options.snapshot);
  }
  const std::string name = options.tag.value_or(options.branch.value_or(std::string(kMainBranch)));
  if (!options.tag && name == kMainBranch) return metadata.Head();
  const auto ref = metadata.refs.find(name);
  if (ref != metadata.refs.end() && ref->second.is_branch != options.tag.has_value()) return metadata.Head(name);
  return Fail(ErrorKind::kNotFound, "{} has no {} \"{}\"", store.root(), options.tag ? "tag" : "branch", name);
}

const Schema& FieldsAt(const TableMetadata& metadata, const Snapshot* snapshot, const ScanOptions& options) {
  const bool travels = options.snapshot || options.tag || options.as_of_millis;
  const TableSchema* then = travels && snapshot->schema_id ? metadata.FindSchema(*snapshot->schema_id) : nullptr;
  return (then == nullptr ? metadata.schema() : *then).fields;
}

Result<std::vector<FileRead>> PlanReads(const Store& store, const Snapshot* snapshot, const ScanOptions& options,
                                        FileFilter& filter) {
  if (options.changes || options.since_snapshot) {
    return PlanChanges(store, snapshot, options.since_snapshot, !options.changes, filter);
  }
  LiveFiles live = LIMNO_TRY(LiveFiles::Load(store, snapshot, filter));
  std::vector<FileRead> reads(live.data.size());
  for (auto&& [read, entry] : std::views::zip(reads, live.data)) {
    read.deletes = live.index.For(*entry);
    read.data = std::move(entry);
  }
  return reads;
}

}  // namespace

Result<ScanPlan> PlanScan(const Store& store, const ScanOptions& options) {
  const Snapshot* snapshot = LIMNO_TRY(FindSnapshot(store, options));
  const auto shared = std::make_shared<const Store>(store);
  ScanPlan plan{.options = options};
  if (snapshot != nullptr) plan.snapshot_id = snapshot->id;
  std::shared_ptr<DataSplit> split;
  if (options.metadata_table) {
    if (options.changes || options.since_snapshot) return Invalid("a metadata table has no changes to read");
    MetadataTable table = LIMNO_TRY(ReadMetadataTable(store, snapshot, *options.metadata_table));
    plan.table_schema = std::move(table.fields);
    LIMNO_TRY(Bind(options.filter, plan.table_schema));
    for (Batch& batch : table.batches) {
      plan.splits.push_back(split = std::make_shared<DataSplit>(shared));
      split->batch = std::move(batch);
    }
    return plan;
  }
  plan.table_schema = FieldsAt(store.metadata(), snapshot, options);
  if (options.changes) {
    plan.table_schema.push_back({kRowKindId, "_row_kind", {.nullable = false, .precision = kUnlimitedLength}});
    plan.table_schema.push_back({kCommitId, "_snapshot_id", {.id = TypeId::kBigInt, .nullable = false}});
  }
  plan.hidden_columns = HiddenColumns(store.metadata());
  const Schema fields = UnionOf(plan.table_schema, plan.hidden_columns);
  FileFilter filter(store, LIMNO_TRY(Bind(options.filter, fields)), fields);
  int64_t weight = 0;
  for (FileRead& read : LIMNO_TRY(PlanReads(store, snapshot, options, filter))) {
    const int64_t cost = std::max(read.data->file.bytes, store.settings().open_file_bytes);
    if (!split || weight + cost > store.settings().split_bytes) {
      plan.splits.push_back(split = std::make_shared<DataSplit>(shared));
      weight = 0;
    }
    weight += cost;
    split->reads.push_back(std::move(read));
  }
  return plan;
}

Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) {
  const Store* store = nullptr;
  std::optional<SegmentMaker> maker;
  std::optional<FileFilter> filter;
  for (const std::shared_ptr<const Split>& any : splits) {
    const auto* split = dynamic_cast<const DataSplit*>(any.get());
    if (split == nullptr) return Invalid("a split is not one of an Iceberg table");
    if (split->batch) {
      plan.batches.push_back(*split->batch);
      continue;
    }
    if (store != split->store.get()) {
      store = split->store.get();
      maker = LIMNO_TRY(SegmentMaker::For(*store));
      filter.emplace(*store, plan.filter, plan.filter_fields);
      plan.file_options = maker->file_options();
    }
    for (const FileRead& read : split->reads) {
      Segment segment = LIMNO_TRY(maker->Make(*read.data, read.deletes));
      if (read.picks) segment.picks = LIMNO_TRY(maker->DeletesOf(segment, *read.picks));
      if (FindField(plan.filter_fields, kRowKindId) != nullptr) {
        segment.constants[kRowKindId] = std::string(read.removed ? "-D" : "+I");
        segment.constants[kCommitId] = read.snapshot_id;
      }
      segment.passes_filter = LIMNO_TRY(filter->MatchFile(read.data->file)) == Match::kAll;
      plan.Add(std::move(segment));
    }
  }
  return {};
}

}  // namespace limno::iceberg
