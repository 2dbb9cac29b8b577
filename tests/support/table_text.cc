#include "support/table_text.h"

#include <algorithm>
#include <utility>

#include <arrow/array/array_nested.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "base/text.h"
#include "base/try.h"
#include "model/change_text.h"
#include "model/public_layout.h"
#include "model/schema.h"
#include "model/value_text.h"

namespace limno {
namespace {

constexpr std::string_view kKindColumn = "kind of row";
// A writer spills only between batches.
constexpr int64_t kBatchRows = 1000;

using Cell = std::optional<std::string>;

struct TextRow {
  std::string kind;
  std::vector<Cell> cells;
};

// Takes a value off the front of `text`, leaving the comma or bracket that ends it.
Result<Cell> TakeCell(std::string_view& text) {
  text = Trim(text);
  const bool quoted = text.starts_with('\'');
  const size_t end = text.find_first_of(",)", quoted ? text.find('\'', 1) : 0);
  if (end == std::string_view::npos) return Invalid("a row does not end: {}", text);
  const std::string_view word = Trim(text.substr(0, end));
  text.remove_prefix(end);
  if (word == "NULL") return Cell();
  return Cell(quoted ? word.substr(1, word.size() - 2) : word);
}

// Turns a last row that starts with `1..3` into three.
void ExpandRange(std::vector<TextRow>& rows) {
  const std::string cell = rows.back().cells[0].value_or("");
  const size_t dots = cell.find("..");
  if (dots == std::string::npos) return;
  const Result<int64_t> first = ParseInteger(cell.substr(0, dots));
  const Result<int64_t> last = ParseInteger(cell.substr(dots + 2));
  if (!first.ok() || !last.ok()) return;
  const TextRow pattern = rows.back();
  rows.pop_back();
  for (int64_t i = *first; i <= *last; ++i) rows.emplace_back(pattern).cells[0] = std::to_string(i);
}

Result<std::vector<TextRow>> ParseRows(std::string_view text) {
  std::vector<TextRow> rows;
  while (!Trim(text).empty()) {
    const size_t open = text.find('(');
    if (open == std::string_view::npos) return Invalid("expected a row: {}", text);
    TextRow& row = rows.emplace_back(std::string(Trim(text.substr(0, open))));
    text.remove_prefix(open);
    do {
      text.remove_prefix(1);
      row.cells.push_back(LIMNO_TRY(TakeCell(text)));
    } while (text.front() == ',');
    text.remove_prefix(1);
    ExpandRange(rows);
  }
  return rows;
}

Result<std::shared_ptr<arrow::RecordBatch>> ToBatch(const Lines& names, const std::vector<TextRow>& rows) {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (size_t column = 0; column < names.size(); ++column) {
    arrow::StringBuilder builder;
    for (const TextRow& row : rows) {
      if (row.cells.size() != names.size()) return Invalid("a row needs the columns {}", Join(names));
      const Cell& cell = row.cells[column];
      LIMNO_TRY(cell ? builder.Append(*cell) : builder.AppendNull());
    }
    fields.push_back(arrow::field(names[column], arrow::utf8()));
    columns.push_back(LIMNO_TRY(builder.Finish()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), std::ssize(rows), columns);
}

std::string CellText(const arrow::Array& column, int64_t row, const DataType& type) {
  if (column.IsNull(row)) return "NULL";
  if (!IsNested(type)) {
    const std::string text = FormatValue(ValueAt(*column.data(), row), type);
    return IsText(type) ? "'" + text + "'" : text;
  }
  Lines parts;
  if (type.id == TypeId::kRow) {
    const auto& fields = static_cast<const arrow::StructArray&>(column).fields();
    for (size_t i = 0; i < fields.size(); ++i) parts.push_back(CellText(*fields[i], row, type.children[i].type));
    return "(" + Join(parts) + ")";
  }
  const std::shared_ptr<arrow::Array> items = static_cast<const arrow::ListArray&>(column).value_slice(row);
  if (type.id == TypeId::kArray) {
    for (int64_t i = 0; i < items->length(); ++i) parts.push_back(CellText(*items, i, type.children[0].type));
    return "[" + Join(parts) + "]";
  }
  const auto& pairs = static_cast<const arrow::StructArray&>(*items).fields();
  for (int64_t i = 0; i < items->length(); ++i) {
    parts.push_back(CellText(*pairs[0], i, type.children[0].type) + ": " +
                    CellText(*pairs[1], i, type.children[1].type));
  }
  return "{" + Join(parts) + "}";
}

// Takes a list such as `id, v:` off the front of `rows`.
std::optional<Lines> TakeNames(std::string_view& rows) {
  const size_t colon = rows.find_first_of(":(");
  if (colon == std::string_view::npos || rows[colon] != ':') return std::nullopt;
  return SplitList(std::exchange(rows, rows.substr(colon + 1)).substr(0, colon));
}

Result<Lines> StreamLines(ArrowArrayStream stream, const ScanPlan& plan) {
  const std::shared_ptr<arrow::RecordBatchReader> reader = LIMNO_TRY(arrow::ImportRecordBatchReader(&stream));
  const Schema known = UnionOf(plan.table_schema, plan.hidden_columns);
  Schema fields;
  for (const std::string& name : reader->schema()->field_names()) {
    const auto extract = std::ranges::find(plan.options.extracts, name, &Extract::name);
    fields.push_back(extract == plan.options.extracts.end() ? *FindField(known, name)
                                                            : Field{.name = name, .type = extract->type});
  }
  const Context context({.threads = 1});
  Lines lines;
  for (const std::shared_ptr<arrow::RecordBatch>& batch : LIMNO_TRY(reader->ToRecordBatches())) {
    LIMNO_TRY(batch->ValidateFull());
    const size_t first = lines.size();
    lines.resize(first + batch->num_rows());
    const Batch read = LIMNO_TRY(EngineLayout({batch->num_rows(), batch->column_data()}, fields, context));
    for (size_t column = 0; column < fields.size(); ++column) {
      const DataType& type = fields[column].type;
      const std::shared_ptr<arrow::Array> values = arrow::MakeArray(read.columns[column]);
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        lines[first + row].append(column == 0 ? "" : ", ").append(CellText(*values, row, type));
      }
    }
  }
  if (!plan.options.ordered) std::ranges::sort(lines);
  return lines;
}

}  // namespace

std::optional<std::string> CutClause(std::string& text, std::string_view keyword) {
  const size_t start = (" " + text + " ").find(" " + std::string(keyword) + " ");
  if (start == std::string::npos) return std::nullopt;
  std::string clause(Trim(std::string_view(text).substr(start + keyword.size())));
  text.resize(start);
  return clause;
}

Result<TableDefinition> ParseDefinition(std::string text) {
  TableDefinition definition;
  for (const std::string& option : SplitList(CutClause(text, "with").value_or(""), ' ')) {
    const size_t equals = option.find('=');
    if (!option.empty()) definition.options[option.substr(0, equals)] = option.substr(equals + 1);
  }
  if (const auto format = definition.options.extract("format")) definition.format = format.mapped();
  definition.sort_by = SplitTerms(CutClause(text, "sort by").value_or(""));
  definition.partition_by = SplitTerms(CutClause(text, "partition by").value_or(""));
  definition.primary_key = SplitList(CutClause(text, "primary key").value_or(""));
  definition.schema = LIMNO_TRY(ParseSchema(text));
  return definition;
}

Result<std::unique_ptr<Writer>> StartWriting(const Table& table, std::string_view rows, WriteOptions options) {
  Lines names = TakeNames(rows).value_or(FieldNames(LIMNO_TRY(table.Definition()).schema));
  std::vector<TextRow> parsed = LIMNO_TRY(ParseRows(rows));
  if (std::ranges::any_of(parsed, [](const TextRow& row) { return !row.kind.empty(); })) {
    options.row_kind_column = names.emplace_back(kKindColumn);
    for (TextRow& row : parsed) row.cells.emplace_back(row.kind.empty() ? "+I" : row.kind);
  }
  const std::shared_ptr<arrow::RecordBatch> batch = LIMNO_TRY(ToBatch(names, parsed));
  std::unique_ptr<Writer> writer = LIMNO_TRY(table.NewWriter(options));
  for (int64_t row = 0; row == 0 || row < batch->num_rows(); row += kBatchRows) {
    ArrowArray array;
    ArrowSchema schema;
    LIMNO_TRY(arrow::ExportRecordBatch(*batch->Slice(row, kBatchRows), &array, &schema));
    LIMNO_TRY(writer->Write(&array, &schema));
  }
  return writer;
}

Result<CommitMessages> PrepareRows(const Table& table, std::string_view rows, const WriteOptions& options) {
  return LIMNO_TRY(StartWriting(table, rows, options))->Finish();
}

Result<CommitResult> WriteRows(const Table& table, std::string_view rows, const WriteOptions& options) {
  return table.Commit(LIMNO_TRY(PrepareRows(table, rows, options)));
}

std::string KeyRange(int first, int end, std::string_view value) {
  std::string rows;
  for (int key = first; key < end; ++key) rows += "(" + std::to_string(key) + ", " + std::string(value) + ") ";
  return rows;
}

Result<Lines> ReadLines(const Table& table, const ScanPlan& plan) {
  return StreamLines(LIMNO_TRY(table.Read(plan)), plan);
}

Result<Lines> LookupLines(const Table& table, std::string_view keys, const ScanOptions& options) {
  const Lines names = TakeNames(keys).value_or(LIMNO_TRY(table.Definition()).primary_key);
  const ScanPlan plan = LIMNO_TRY(table.Plan(options));
  ArrowArray array;
  ArrowSchema schema;
  LIMNO_TRY(arrow::ExportRecordBatch(*LIMNO_TRY(ToBatch(names, LIMNO_TRY(ParseRows(keys)))), &array, &schema));
  return StreamLines(LIMNO_TRY(table.Lookup(&array, &schema, options)), plan);
}

Result<Lines> ReadLinesBySplit(const Table& table, const ScanPlan& plan) {
  Lines lines;
  ScanPlan part = plan;
  for (const std::shared_ptr<const Split>& split : plan.splits) {
    part.splits = {split};
    for (std::string& line : LIMNO_TRY(ReadLines(table, part))) lines.push_back(std::move(line));
  }
  if (!plan.options.ordered) std::ranges::sort(lines);
  return lines;
}

Result<Lines> ScanLines(const Table& table, const ScanOptions& options) {
  return ReadLines(table, LIMNO_TRY(table.Plan(options)));
}

}  // namespace limno
