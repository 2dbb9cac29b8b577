#include "limno/table.h"

#include "api/arrow_stream.h"
#include "api/arrow_writer.h"
#include "base/text.h"
#include "io/files.h"
#include "paimon/create.h"
#include "paimon/table.h"
#include "table/reader.h"

namespace limno {
namespace {

// No exception crosses the public interface.
auto Guarded(const auto& call) { return Catching(ErrorKind::kIo, call); }

Result<Schema> Project(Fields fields, std::span<const std::string> names) {
  if (names.empty()) return Schema(std::from_range, fields);
  Schema projected;
  for (const std::string& name : names) projected.push_back(fields[LIMNO_TRY(ResolveColumn(fields, name))]);
  return projected;
}

Result<std::unique_ptr<JobStream>> Start(const TableFormat& format, const ScanPlan& scan, Schema fields, bool ordered) {
  if (scan.options.limit.value_or(0) < 0) return Invalid("the limit {} is negative", *scan.options.limit);
  ReadPlan plan{.fields = std::move(fields),
                .filter = LIMNO_TRY(Bind(scan.options.filter, scan.table_schema)),
                .filter_fields = scan.table_schema,
                .ordered = ordered,
                .limit = scan.options.limit};
  LIMNO_TRY(format.AddSplits(scan.splits, plan));
  return Read(std::move(plan), format.context());
}

}  // namespace

Result<Table> Table::Create(const std::string& location, const TableDefinition& definition, const Context& context) {
  if (Lower(definition.format) != "paimon") {
    return Unsupported("the table format \"{}\" is not supported; use paimon", definition.format);
  }
  return Guarded([&]() -> Result<Table> {
    const std::string root = LIMNO_TRY(ResolveLocation(location));
    LIMNO_TRY(paimon::CreateTable(root, definition, context));
    return Table(paimon::TableAt(root, context));
  });
}

Result<Table> Table::Open(const std::string& location, const Context& context, const OpenOptions& /*options*/) {
  return Guarded([&]() -> Result<Table> {
    return Table(LIMNO_TRY(paimon::OpenTable(LIMNO_TRY(ResolveLocation(location)), context)));
  });
}

const std::string& Table::location() const { return format_->location(); }

Result<TableDefinition> Table::Definition() const {
  return Guarded([&] { return format_->Definition(); });
}

Result<TableInfo> Table::Info() const {
  return Guarded([&] { return format_->Info(); });
}

Result<std::vector<SnapshotInfo>> Table::History() const {
  return Guarded([&] { return format_->History(); });
}

Result<ScanPlan> Table::Plan(const ScanOptions& options) const {
  ScanPlan plan = LIMNO_TRY(Guarded([&] { return format_->Plan(options); }));
  LIMNO_TRY(Project(plan.table_schema, options.columns));
  return plan;
}

Result<ArrowArrayStream> Table::Read(const ScanPlan& plan) const {
  return Guarded([&]() -> Result<ArrowArrayStream> {
    const Schema fields = LIMNO_TRY(Project(plan.table_schema, plan.options.columns));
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
  return Guarded([&] { return format_->Abort(messages); });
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
  return Guarded([&] { return format_->Optimize(options); });
}

}  // namespace limno
