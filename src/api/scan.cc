#include "api/scan.h"

#include "api/arrow_stream.h"
#include "api/guarded.h"
#include "table/reader.h"

namespace limno {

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

}  // namespace limno
