#include "api/lookup.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "api/arrow_stream.h"
#include "api/guarded.h"
#include "api/scan.h"
#include "merge/key_table.h"
#include "model/convert.h"
#include "model/gather.h"
#include "model/value_text.h"
#include "table/reader.h"

namespace limno {
namespace {

// Keeps at least the rows that have one of the keys. Formats prune partitions, buckets, files and pages by it.
Expression FilterOf(Fields key, const Batch& keys) {
  Expression filter;
  for (size_t i = 0; i < key.size(); ++i) {
    Expression& list = filter.children.emplace_back(Expression::Op::kIn, key[i].name);
    for (int64_t row = 0; row < keys.rows; ++row) {
      list.literals.push_back({Literal::Kind::kText, FormatValue(ValueAt(*keys.columns[i], row), key[i].type)});
    }
  }
  return keys.rows > 0 ? filter : Expression{Expression::Op::kOr};
}

// Of rows that start with the key's columns, keeps those that have one of the keys.
Result<BatchStream> Matching(const BatchStream& rows, Schema key, const Batch& keys, const Context& context) {
  static constexpr int64_t kWanted = 1;
  static constexpr int64_t kStored = 0;
  const auto table = std::make_shared<KeyTable>(keys.rows);
  table->Add(LIMNO_TRY(NormalizeKeys(key, keys.columns, Direction::kAscending, context)), {&kWanted, 1});
  return BatchStream([=]() -> Result<std::optional<Batch>> {
    const std::optional<Batch> batch = LIMNO_TRY(rows());
    if (!batch) return std::nullopt;
    const Column found =
        LIMNO_TRY(NormalizeKeys(key, std::span(batch->columns).first(key.size()), Direction::kAscending, context));
    return LIMNO_TRY(Take(*batch, table->FindNewer(*found, {&kStored, 1}), context));
  });
}

}  // namespace

Result<Schema> KeyFields(const TableDefinition& table) {
  if (table.primary_key.empty()) return Invalid("the table has no primary key to look rows up by");
  Schema key;
  for (const std::string& name : table.primary_key)
    key.push_back(table.schema[LIMNO_TRY(ResolveColumn(table.schema, name))]);
  return key;
}

Result<ArrowArrayStream> Table::Lookup(ArrowArray* keys, ArrowSchema* schema, const ScanOptions& options) const {
  const auto imported = arrow::ImportRecordBatch(keys, schema);
  return Guarded([&]() -> Result<ArrowArrayStream> {
    const Context& context = format_->context();
    const Schema key = LIMNO_TRY(KeyFields(LIMNO_TRY(format_->Definition())));
    const RowNamer name_row = [](int64_t row) { return std::format("key {}", row + 1); };
    const Batch wanted = LIMNO_TRY(ConvertBatch(*LIMNO_TRY(imported), key, name_row, context));
    if (options.limit.value_or(0) < 0) return Invalid("the limit {} is negative", *options.limit);
    ScanOptions narrowed = options;
    narrowed.filter = options.filter && FilterOf(key, wanted);
    narrowed.limit.reset();
    const ScanPlan scan = LIMNO_TRY(Plan(narrowed));

    ReadPlan plan{.fields = LIMNO_TRY(Project(scan)), .ordered = options.ordered, .limit = options.limit};
    plan.filter_fields = UnionOf(key, plan.fields);
    // A stream belongs to the thread that starts it, which must be the job's.
    const BatchStream rows = [format = format_, scan, fields = plan.filter_fields,
                              started = std::shared_ptr<JobStream>()]() mutable -> Result<std::optional<Batch>> {
      if (!started) started = LIMNO_TRY(Start(*format, scan, fields, scan.options.ordered));
      return started->Next();
    };
    plan.streams = {LIMNO_TRY(Matching(rows, key, wanted, context))};
    const Schema fields = plan.fields;
    return ExportStream(fields, limno::Read(std::move(plan), context), context);
  });
}

}  // namespace limno
