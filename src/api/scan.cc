#include "api/scan.h"

#include <algorithm>
#include <functional>

#include "api/arrow_stream.h"
#include "api/guarded.h"
#include "model/characters.h"
#include "table/extract_plan.h"
#include "table/reader.h"

namespace limno {
namespace {

const Extract* FindExtract(const ScanOptions& options, std::string_view name) {
  const auto found =
      std::ranges::find_if(options.extracts, [&](const Extract& e) { return SameLetters(e.name, name); });
  return found == options.extracts.end() ? nullptr : &*found;
}

// Replaces each test of an extract with what keeps the most rows, and returns whether there was one.
bool DropExtractTests(Expression& filter, const ScanOptions& options, bool negated) {
  if (FindExtract(options, filter.column) != nullptr) {
    filter = {.op = negated ? Expression::Op::kOr : Expression::Op::kAnd};
    return true;
  }
  bool dropped = false;
  for (Expression& child : filter.children) {
    dropped |= DropExtractTests(child, options, negated != (filter.op == Expression::Op::kNot));
  }
  return dropped;
}

// A format plans the table's own columns.
Result<ScanPlan> PlanWithExtracts(const TableFormat& format, const ScanOptions& options) {
  ScanOptions plain = options;
  plain.extracts.clear();
  if (DropExtractTests(plain.filter, options, /*negated=*/false)) plain.limit.reset();
  for (std::string& name : plain.columns) {
    if (const Extract* extract = FindExtract(options, name)) name = extract->column;
  }
  ScanPlan plan = LIMNO_TRY(format.Plan(plain));
  plan.options.extracts = options.extracts;
  plan.options.filter = options.filter;
  plan.options.limit = options.limit;
  const Schema columns = UnionOf(plan.table_schema, plan.hidden_columns);
  const Schema extracted = LIMNO_TRY(Extracts::Bind(options.extracts, columns)).fields();
  LIMNO_TRY(Bind(options.filter, UnionOf(columns, extracted)));
  plan.options.columns = options.columns.empty() ? FieldNames(UnionOf(plan.table_schema, extracted)) : options.columns;
  plan.hidden_columns.append_range(extracted);
  return plan;
}

}  // namespace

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
  Schema columns = UnionOf(scan.table_schema, scan.hidden_columns);
  Predicate filter = LIMNO_TRY(Bind(scan.options.filter, columns));
  Schema needed = fields;
  for (const int32_t id : TestedFields(filter)) needed = UnionOf(needed, {FindField(columns, id), 1});
  std::erase_if(columns, [&](const Field& field) { return Extracts::HasId(field.id); });
  ReadPlan plan{.filter = Restrict(filter, std::not_fn(Extracts::HasId)), .filter_fields = columns, .ordered = ordered};
  if (std::ranges::none_of(needed, Extracts::HasId, &Field::id)) {
    plan.fields = std::move(fields);
    plan.limit = scan.options.limit;
    LIMNO_TRY(format.AddSplits(scan.splits, plan));
    return Read(std::move(plan), format.context());
  }
  const auto extracts = std::make_shared<const Extracts>(LIMNO_TRY(Extracts::Bind(scan.options.extracts, columns)));
  plan.fields = extracts->Sources(needed);
  LIMNO_TRY(format.AddSplits(scan.splits, plan));
  plan = PlanExtracts(std::move(plan), extracts, std::move(fields), std::move(filter), needed, format.context());
  plan.limit = scan.options.limit;
  return Read(std::move(plan), format.context());
}

Result<ScanPlan> Table::Plan(const ScanOptions& options) const {
  ScanPlan plan = LIMNO_TRY(
      Guarded([&] { return options.extracts.empty() ? format_->Plan(options) : PlanWithExtracts(*format_, options); }));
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
