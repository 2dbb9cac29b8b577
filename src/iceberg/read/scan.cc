#include "iceberg/read/scan.h"

#include <algorithm>
#include <ranges>

#include "iceberg/read/metadata_tables.h"
#include "iceberg/read/segments.h"
#include "iceberg/read/split.h"
#include "iceberg/read/time_travel.h"
#include "table/carried_rows.h"
#include "table/row_kinds.h"

namespace limno::iceberg {
namespace {

using FindReads = std::function<Result<std::vector<FileRead>>(FileFilter&)>;

ScanPlan EmptyPlan(const Snapshot* snapshot, const ScanOptions& options) {
  return {.options = options, .snapshot_id = snapshot == nullptr ? std::nullopt : std::optional(snapshot->id)};
}

Result<ScanPlan> PlanMetadata(const Store& store, const Snapshot* snapshot, const ScanOptions& options) {
  if (IsIncremental(options)) return Invalid("a metadata table has no changes to read");
  MetadataTable table = LIMNO_TRY(ReadMetadataTable(store, snapshot, options.metadata_table.value()));
  ScanPlan plan = EmptyPlan(snapshot, options);
  plan.table_schema = std::move(table.fields);
  LIMNO_TRY(Bind(options.filter, plan.table_schema));
  for (Batch& batch : table.batches) {
    const auto split = std::make_shared<DataSplit>(store);
    split->batch = std::move(batch);
    plan.splits.push_back(split);
  }
  return plan;
}

Result<ScanPlan> PlanFiles(const Store& store, const Snapshot* snapshot, const ScanOptions& options,
                           const FindReads& find) {
  ScanPlan plan = EmptyPlan(snapshot, options);
  const TableSchema& schema = SchemaToRead(store, snapshot, options);
  plan.table_schema = schema.fields;
  if (options.changes) plan.table_schema.insert(plan.table_schema.end(), {RowKindField(), CommitField()});
  plan.hidden_columns = HiddenColumns(store.metadata());
  const Schema fields = UnionOf(plan.table_schema, plan.hidden_columns);
  FileFilter filter(store, LIMNO_TRY(Bind(options.filter, fields)), fields);
  std::shared_ptr<DataSplit> split;
  int64_t weight = 0;
  for (FileRead& read : LIMNO_TRY(find(filter))) {
    const int64_t cost = std::max(read.data->file.bytes, store.settings().open_file_bytes);
    const bool is_full = read.rewrite == 0 && weight + cost > store.settings().split_bytes;
    if (!split || is_full || read.rewrite != split->reads.back().rewrite) {
      plan.splits.push_back(split = std::make_shared<DataSplit>(store));
      split->schema_id = schema.id;
      weight = 0;
    }
    weight += cost;
    split->reads.push_back(std::move(read));
  }
  return plan;
}

}  // namespace

Result<ScanPlan> PlanRows(const Store& store, const Snapshot* snapshot, const ScanOptions& options) {
  return PlanFiles(store, snapshot, options, [&](FileFilter& filter) -> Result<std::vector<FileRead>> {
    LiveFiles live = LIMNO_TRY(LiveFiles::Load(store, snapshot, filter));
    std::vector<FileRead> reads(live.data.size());
    for (auto&& [read, entry] : std::views::zip(reads, live.data)) {
      read.deletes = live.index.For(*entry);
      read.data = std::move(entry);
      read.snapshot_id = snapshot->id;
    }
    return reads;
  });
}

Result<ScanPlan> PlanCommits(const Store& store, const Snapshot* last, std::optional<int64_t> since,
                             const ScanOptions& options) {
  return PlanFiles(store, last, options,
                   [&](FileFilter& filter) { return PlanChanges(store, last, since, !options.changes, filter); });
}

Result<ScanPlan> PlanScan(const Store& store, const ScanOptions& options) {
  const Snapshot* snapshot = LIMNO_TRY(SnapshotToRead(store, options));
  if (options.metadata_table) return PlanMetadata(store, snapshot, options);
  if (!IsIncremental(options)) return PlanRows(store, snapshot, options);
  return PlanCommits(store, snapshot, LIMNO_TRY(SnapshotToStartAfter(store, options)), options);
}

Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) {
  const Store* store = nullptr;
  std::optional<SegmentMaker> maker;
  std::optional<FileFilter> filter;
  for (const std::shared_ptr<const Split>& any : splits) {
    const DataSplit* split = LIMNO_TRY(AsDataSplit(any.get()));
    if (split->batch) {
      plan.batches.push_back(*split->batch);
      continue;
    }
    if (store == nullptr || &store->metadata() != &split->store.metadata()) {
      store = &split->store;
      maker = LIMNO_TRY(SegmentMaker::For(*store));
      filter.emplace(*store, plan.filter, plan.filter_fields);
      plan.file_options = maker->file_options();
    }
    std::vector<Segment> segments;
    for (const FileRead& read : split->reads) {
      Segment segment = LIMNO_TRY(maker->Make(*read.data, read.deletes));
      if (read.picks) segment.picks = LIMNO_TRY(maker->DeletesOf(segment, *read.picks));
      if (FindField(plan.filter_fields, RowKindField().id) != nullptr) {
        segment.constants[RowKindField().id] = std::string(read.removed ? "-D" : "+I");
        segment.constants[CommitField().id] = read.snapshot_id;
      }
      segment.passes_filter = LIMNO_TRY(filter->MatchFile(read.data->file)) == Match::kAll;
      segments.push_back(std::move(segment));
    }
    if (!segments.empty() && split->reads[0].rewrite != 0) {
      CancelCarriedRows(segments, std::ranges::count_if(split->reads, &FileRead::removed),
                        store->metadata().FindSchema(split->schema_id)->fields, plan.file_options);
    }
    for (Segment& segment : segments) plan.Add(std::move(segment));
  }
  return {};
}

}  // namespace limno::iceberg
