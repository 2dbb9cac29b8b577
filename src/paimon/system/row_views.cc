#include "paimon/system/row_views.h"

#include <utility>

#include "paimon/changes/changes.h"
#include "paimon/changes/options.h"
#include "paimon/read/scan.h"
#include "paimon/system/binlog.h"
#include "table/row_kinds.h"

namespace limno::paimon {
namespace {

using AddSplit = Status (*)(const DataSplit&, ReadPlan&);

// Files that are read in another way than a scan reads them.
class ViewSplit final : public SelfReadingSplit {
 public:
  ViewSplit(std::shared_ptr<const DataSplit> files, AddSplit add) : files_(std::move(files)), add_(add) {}

  int64_t file_count() const override { return files_->file_count(); }
  int64_t bytes() const override { return files_->bytes(); }
  int64_t stored_rows() const override { return files_->stored_rows(); }
  Status AddTo(ReadPlan& plan) const override { return add_(*files_, plan); }

 private:
  std::shared_ptr<const DataSplit> files_;
  AddSplit add_;
};

Splits ReadBy(Splits splits, AddSplit add) {
  for (std::shared_ptr<const Split>& split : splits) {
    split = std::make_shared<ViewSplit>(std::static_pointer_cast<const DataSplit>(split), add);
  }
  return splits;
}

// Java declares it NOT NULL, but its plain compaction writes files without ids.
const Field& RowIdField() {
  static const Field kField{INT32_MAX - 5, "_ROW_ID", {.id = TypeId::kBigInt}};
  return kField;
}

Status AddTracked(const DataSplit& split, ReadPlan& plan) {
  const Place& place = *split.place;
  // Statistics say nothing of the two columns, so the builder must not see a filter on them.
  ReadPlan tracked{.fields = plan.fields};
  SectionBuilder builder(place.store, tracked);
  plan.file_options = tracked.file_options;
  for (const Overlap& group : split.groups) {
    for (const File& entry : Flatten(group)) {
      Segment segment = LIMNO_TRY(builder.SegmentOf(place.partition, *entry, place.deleted));
      segment.passes_filter = plan.filter.KeepsAll();
      Schema stored = *segment.stored;
      for (const Field& field : {RowIdField(), SequenceField()}) stored.emplace_back(field).type.nullable = true;
      segment.stored = std::make_shared<const Schema>(std::move(stored));
      if (entry->file.first_row_id) segment.counters[RowIdField().id] = {*entry->file.first_row_id, 1};
      segment.counters[SequenceField().id] = {entry->file.max_sequence, 0};
      plan.Add(std::move(segment));
    }
  }
  return {};
}

Status AddBinlog(const DataSplit& split, ReadPlan& plan) {
  const Store& store = split.place->store;
  SplitRows rows = LIMNO_TRY(ReadSplitRows(split, {}, plan));
  AddSplitRows(ToBinlog(std::move(rows), store.schema().fields, split.streaming || split.before, store.context()),
               store, plan);
  return {};
}

Result<ScanPlan> EmptyPlan(const Store& store, const ScanOptions& options, Schema fields) {
  for (const Field& field : fields) {
    if (FindField(fields, field.name) == &field) continue;
    return Unsupported("{} has a column \"{}\", which ${} would add", store.root(), field.name,
                       *options.metadata_table);
  }
  ScanPlan plan{.options = options, .table_schema = std::move(fields)};
  if (store.snapshot() != nullptr) plan.snapshot_id = store.snapshot()->id;
  return plan;
}

Result<ScanPlan> PlanLog(const Store& store, const ScanOptions& options, bool binlog) {
  const TableSchema& schema = store.schema();
  Schema fields{RowKindField()};
  fields[0].name = "rowkind";
  fields[0].type.nullable = true;
  if (schema.keyed() && LIMNO_TRY(ChangeOptionsOf(schema)).show_sequence) fields.push_back(SequenceField());
  for (const Field& field : schema.fields) fields.push_back(binlog ? BinlogField(field) : field);
  ScanPlan plan = LIMNO_TRY(EmptyPlan(store, options, std::move(fields)));
  const Predicate bound = LIMNO_TRY(Bind(options.filter, plan.table_schema));
  const Predicate filter = binlog ? Predicate{} : OnColumns(bound, schema);
  if (options.changes || options.since_snapshot || options.since_tag || options.since_millis) {
    ScanOptions range = options;
    range.changes = plan.options.ordered = true;
    plan.splits = LIMNO_TRY(SplitChanges(store, range, filter));
  } else {
    plan.splits = LIMNO_TRY(PlanSplits(store, filter));
  }
  plan.splits = ReadBy(std::move(plan.splits), binlog ? AddBinlog : AddChangeSplit);
  return plan;
}

}  // namespace

Result<ScanPlan> PlanReadOptimized(const Store& store, const ScanOptions& options) {
  const TableSchema& schema = store.schema();
  ScanPlan plan = LIMNO_TRY(EmptyPlan(store, options, schema.fields));
  plan.splits = LIMNO_TRY(PlanSplits(store, LIMNO_TRY(Bind(options.filter, plan.table_schema))));
  if (!schema.keyed()) return plan;
  for (const std::shared_ptr<const Split>& any : std::exchange(plan.splits, {})) {
    auto split = std::make_shared<DataSplit>(dynamic_cast<const DataSplit&>(*any));
    for (const Overlap& group : std::exchange(split->groups, {})) {
      for (const File& entry : Flatten(group)) {
        if (entry->file.level == schema.options.levels - 1) split->groups.push_back({{entry}});
      }
    }
    if (!split->groups.empty()) plan.splits.push_back(std::move(split));
  }
  return plan;
}

Result<ScanPlan> PlanRowTracking(const Store& store, const ScanOptions& options) {
  const TableSchema& schema = store.schema();
  const auto enabled = schema.raw_options.find("row-tracking.enabled");
  if (enabled == schema.raw_options.end() || !LIMNO_TRY(ParseFlag(enabled->second))) {
    return Invalid("{} has no $row_tracking, as it lacks the option row-tracking.enabled=true", store.root());
  }
  ScanPlan plan = LIMNO_TRY(EmptyPlan(store, options, UnionOf(schema.fields, Schema{RowIdField(), SequenceField()})));
  const Predicate filter = OnColumns(LIMNO_TRY(Bind(options.filter, plan.table_schema)), schema);
  plan.splits = ReadBy(LIMNO_TRY(PlanSplits(store, filter)), AddTracked);
  return plan;
}

Result<ScanPlan> PlanAuditLog(const Store& store, const ScanOptions& options) { return PlanLog(store, options, false); }

Result<ScanPlan> PlanBinlog(const Store& store, const ScanOptions& options) { return PlanLog(store, options, true); }

}  // namespace limno::paimon
