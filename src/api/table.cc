#include "limno/table.h"

#include "api/arrow_stream.h"
#include "api/arrow_writer.h"
#include "catalog/formats.h"
#include "io/files.h"
#include "optimize/choose.h"
#include "optimize/optimize.h"
#include "table/file_message.h"
#include "table/reader.h"

namespace limno {
namespace {

// No exception crosses the public interface.
auto Guarded(const auto& call) { return Catching(ErrorKind::kIo, call); }

Result<Schema> Project(const ScanPlan& plan) {
  if (plan.options.columns.empty()) return plan.table_schema;
  const Schema fields = UnionOf(plan.table_schema, plan.hidden_columns);
  Schema projected;
  for (const std::string& name : plan.options.columns)
    projected.push_back(fields[LIMNO_TRY(ResolveColumn(fields, name))]);
  return projected;
}

Result<std::unique_ptr<JobStream>> Start(const TableFormat& format, const ScanPlan& scan, Schema fields, bool ordered) {
  if (scan.options.limit.value_or(0) < 0) return Invalid("the limit {} is negative", *scan.options.limit);
  ReadPlan plan{.fields = std::move(fields),
                .filter_fields = UnionOf(scan.table_schema, scan.hidden_columns),
                .ordered = ordered,
                .limit = scan.options.limit};
  plan.filter = LIMNO_TRY(Bind(scan.options.filter, plan.filter_fields));
  LIMNO_TRY(format.AddSplits(scan.splits, plan));
  return Read(std::move(plan), format.context());
}

}  // namespace

Result<Table> Table::Create(const std::string& location, const TableDefinition& definition, const Context& context) {
  return Guarded([&]() -> Result<Table> {
    return Table(LIMNO_TRY(CreateTableAt(LIMNO_TRY(ResolveLocation(location)), definition, context)));
  });
}

Result<Table> Table::Open(const std::string& location, const Context& context, const OpenOptions& options) {
  return Guarded([&]() -> Result<Table> {
    return Table(LIMNO_TRY(OpenTableAt(LIMNO_TRY(ResolveLocation(location)), options, context)));
  });
}

const std::string& Table::location() const { return format_->location(); }

Result<TableDefinition> Table::Definition() const {
  return Guarded([&] { return format_->Definition(); });
}

Result<TableInfo> Table::Info() const {
  return Guarded([&]() -> Result<TableInfo> {
    TableInfo info = LIMNO_TRY(format_->Info());
    ScoreHealth(LIMNO_TRY(LIMNO_TRY(format_->NewRewriter(std::nullopt))->Look()), info);
    return info;
  });
}

Result<std::vector<SnapshotInfo>> Table::History() const {
  return Guarded([&] { return format_->History(); });
}

Result<ScanPlan> Table::Plan(const ScanOptions& options) const {
  ScanPlan plan = LIMNO_TRY(Guarded([&] { return format_->Plan(options); }));
  LIMNO_TRY(Project(plan));
  return plan;
}

Result<ArrowArrayStream> Table::Read(const ScanPlan& plan) const {
  return Guarded([&]() -> Result<ArrowArrayStream> {
    const Schema fields = LIMNO_TRY(Project(plan));
    return ExportStream(fields, LIMNO_TRY(Start(*format_, plan, fields, plan.options.ordered)), format_->context());
  });
}

Result<ArrowArrayStream> Table::Scan(const ScanOptions& options) const { return Read(LIMNO_TRY(Plan(options))); }

Result<int64_t> Table::Count(const ScanOptions& options) const {
  return Guarded([&]() -> Result<int64_t> {
    const std::unique_ptr<JobStream> stream = LIMNO_TRY(Start(*format_, LIMNO_TRY(Plan(options)), {}, false));
    int64_t rows = 0;
    while (const std::optional<Batch> batch = LIMNO_TRY(stream->Next())) rows += batch->rows;
    return rows;
  });
}

Result<std::unique_ptr<Writer>> Table::NewWriter(const WriteOptions& options) const {
  return Guarded([&]() -> Result<std::unique_ptr<Writer>> {
    return NewArrowWriter(LIMNO_TRY(format_->NewWriter(options)), options.row_kind_column, format_->context());
  });
}

Result<CommitResult> Table::Commit(const CommitMessages& messages) const {
  return Guarded([&] { return format_->Commit(messages); });
}

Status Table::Abort(const CommitMessages& messages) const {
  return Guarded([&] { return AbortMessages(format_->location(), messages, format_->context()); });
}

Result<ChangeResult> Table::Delete(const Expression& filter) const {
  return Guarded([&] { return format_->ChangeRows(filter, {}); });
}

Result<ChangeResult> Table::Update(const Expression& filter, const std::vector<Assignment>& assignments) const {
  if (assignments.empty()) return Invalid("an update needs a column to set");
  return Guarded([&] { return format_->ChangeRows(filter, assignments); });
}

Status Table::Alter(const std::vector<TableChange>& changes) const {
  return Guarded([&] { return format_->Alter(changes); });
}

Result<std::vector<Ref>> Table::Refs() const {
  return Guarded([&] { return format_->Refs(); });
}

Status Table::CreateRef(const Ref& ref) const {
  return Guarded([&] { return format_->CreateRef(ref); });
}

Status Table::DropRef(const std::string& name, Ref::Kind kind) const {
  return Guarded([&] { return format_->DropRef(name, kind); });
}

Status Table::FastForward(const std::string& branch) const {
  return Guarded([&] { return format_->FastForward(branch); });
}

Status Table::Rollback(int64_t snapshot_id) const {
  return Guarded([&] { return format_->Rollback(snapshot_id); });
}

Result<CleanResult> Table::Expire(const ExpireOptions& options) const {
  return Guarded([&] { return format_->Expire(options); });
}

Result<CleanResult> Table::Clean(const CleanOptions& options) const {
  return Guarded([&] { return format_->Clean(options); });
}

Result<OptimizeResult> Table::Optimize(const OptimizeOptions& options) const {
  return Guarded([&] { return limno::Optimize(*format_, options); });
}

}  // namespace limno
