#include "paimon/system/system_tables.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/try.h"
#include "paimon/features.h"
#include "paimon/read/split.h"
#include "paimon/system/listings.h"
#include "paimon/system/row_views.h"

namespace limno::paimon {
namespace {

class ListingSplit final : public SelfReadingSplit {
 public:
  explicit ListingSplit(Batch batch) : batch_(std::move(batch)) {}

  int64_t file_count() const override { return 0; }
  int64_t bytes() const override { return 0; }
  int64_t stored_rows() const override { return batch_.rows; }

  Status AddTo(ReadPlan& plan) const override {
    plan.batches.push_back(batch_);
    return {};
  }

 private:
  Batch batch_;
};

template <Result<MetadataTable> (*kList)(const Store&)>
Result<ScanPlan> PlanListing(const Store& store, const ScanOptions& options) {
  MetadataTable table = LIMNO_TRY(kList(store));
  ScanPlan plan{.options = options, .table_schema = std::move(table.fields)};
  LIMNO_TRY(Bind(options.filter, plan.table_schema));
  if (store.snapshot() != nullptr) plan.snapshot_id = store.snapshot()->id;
  for (Batch& batch : table.batches) plan.splits.push_back(std::make_shared<ListingSplit>(std::move(batch)));
  return plan;
}

enum class Scope { kTable, kSnapshot, kChanges };

struct SystemTable {
  std::string_view name;
  Scope scope;
  Result<ScanPlan> (*plan)(const Store&, const ScanOptions&);
};

constexpr auto kTables = std::to_array<SystemTable>({
    {"snapshots", Scope::kTable, PlanListing<SnapshotsTable>},
    {"schemas", Scope::kTable, PlanListing<SchemasTable>},
    {"options", Scope::kTable, PlanListing<OptionsTable>},
    {"aggregation_fields", Scope::kTable, PlanListing<AggregationFieldsTable>},
    {"tags", Scope::kTable, PlanListing<TagsTable>},
    {"branches", Scope::kTable, PlanListing<BranchesTable>},
    {"consumers", Scope::kTable, PlanListing<ConsumersTable>},
    {"statistics", Scope::kSnapshot, PlanListing<StatisticsTable>},
    {"manifests", Scope::kSnapshot, PlanListing<ManifestsTable>},
    {"table_indexes", Scope::kSnapshot, PlanListing<TableIndexesTable>},
    {"partitions", Scope::kSnapshot, PlanListing<PartitionsTable>},
    {"buckets", Scope::kSnapshot, PlanListing<BucketsTable>},
    {"files", Scope::kSnapshot, PlanListing<FilesTable>},
    {"file_key_ranges", Scope::kSnapshot, PlanListing<FileKeyRangesTable>},
    {"file_indexes", Scope::kSnapshot, PlanListing<FileIndexesTable>},
    {"ro", Scope::kSnapshot, PlanReadOptimized},
    {"row_tracking", Scope::kSnapshot, PlanRowTracking},
    {"audit_log", Scope::kChanges, PlanAuditLog},
    {"binlog", Scope::kChanges, PlanBinlog},
});

}  // namespace

Result<ScanPlan> PlanSystemTable(const Store& latest, const ScanOptions& options) {
  const auto* table = std::ranges::find(kTables, Lower(*options.metadata_table), &SystemTable::name);
  if (table == kTables.end()) {
    std::vector<std::string> names;
    names.reserve(kTables.size());
    for (const SystemTable& known : kTables) names.emplace_back(known.name);
    return Invalid("there is no metadata table \"{}\"; a Paimon table has {}", *options.metadata_table, Join(names));
  }
  const bool ranged = options.changes || options.since_snapshot || options.since_tag || options.since_millis;
  if (ranged && table->scope != Scope::kChanges) {
    return Invalid("${} has no changes to read; $audit_log and $binlog have", table->name);
  }
  const Store then = LIMNO_TRY(latest.Travel(options));
  LIMNO_TRY(CheckReadable(then.schema()));
  return table->plan(table->scope == Scope::kTable ? latest : then, options);
}

}  // namespace limno::paimon
