#include "cli/load.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "base/try.h"
#include "file/file_format.h"
#include "model/number_text.h"
#include "table/row_kinds.h"
#include "table/schema_merge.h"

namespace limno::cli {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;

Status Load::Find() {
  InputOptions options = call_.input;
  options.progress = [this](int64_t rows, double share) { progress_.Show(activity_, rows, share); };
  options.note = [this](const std::string& note) {
    progress_.Erase();
    if (notes_.insert(note).second) Tell("note", note);
  };
  input_.emplace(LIMNO_TRY(Input::Find(call_.files, std::move(options), call_.context)));
  return {};
}

Result<Schema> Load::InferSchema() {
  activity_ = "Choosing types";
  Schema schema = LIMNO_TRY(input_->InferSchema());
  progress_.Erase();
  if (Scaled number; !schema.empty() && ScanPlainNumber(schema[0].name, 0, number)) {
    return Invalid("{}: the first column would be named \"{}\"; add a header row that names the columns",
                   call_.files[0], schema[0].name);
  }
  if (const std::string& kind = call_.write.row_kind_column; !kind.empty()) {
    schema.erase(schema.begin() + LIMNO_TRY(Naming("--row-kind", ResolveColumn(schema, kind))));
  }
  return schema;
}

Result<TableDefinition> Load::Define() {
  TableDefinition table = call_.definition;
  if (table.primary_key.empty() && !call_.write.row_kind_column.empty()) {
    return Invalid("--row-kind needs a table with a key; add --primary-key");
  }
  LIMNO_TRY(input_->MakeRepeatable());
  table.schema = LIMNO_TRY(call_.schema ? ParseSchema(*call_.schema) : InferSchema());
  for (const std::string& name : table.primary_key) {
    table.schema[LIMNO_TRY(Naming("--primary-key", ResolveColumn(table.schema, name)))].type.nullable = false;
  }
  LIMNO_TRY(Check(table.schema));
  return table;
}

Status Load::Check(const Schema& columns) {
  int64_t room = call_.context.memory_limit() / 4;
  kept_.emplace();
  LIMNO_TRY(Read("Reading", columns, [&](RecordBatch batch, int64_t bytes) {
    (room -= bytes) < 0 ? kept_.reset() : kept_->push_back(std::move(batch));
    return Status();
  }));
  progress_.Erase();
  return {};
}

Result<Schema> Load::InputColumns(Fields table) {
  LIMNO_TRY(input_->MakeRepeatable());
  Schema columns;
  for (Field& field : LIMNO_TRY(InferSchema())) {
    const Result<size_t> known = MatchColumn(table, field.name);
    if (known.ok()) field.name = table[*known].name;
    if (known.ok() || !call_.input.ignore_extra_columns) columns.push_back(std::move(field));
  }
  return columns;
}

// Files can be read again, so this need not hold their rows back as the library's writer does.
Result<Schema> Load::MergeSchema(const Table& table) {
  LIMNO_TRY(table.NewWriter(call_.write));
  SchemaMerge merge(LIMNO_TRY(table.Definition()));
  const Schema given = LIMNO_TRY(InputColumns(merge.schema()));
  LIMNO_TRY(merge.Add(given));
  // The types that are guessed for text are wider than its values need.
  if (input_->has_types()) merge.Widen(given);
  if (!Check(merge.schema()).ok()) {
    LIMNO_TRY(Read("Choosing types", merge.Loosened(), [&](const RecordBatch& batch, int64_t /*bytes*/) {
      return merge.WidenToFit({batch->num_rows(), batch->column_data()}, given, call_.context);
    }));
    LIMNO_TRY(Check(merge.schema()));
  }
  LIMNO_TRY(merge.Apply([&] { return table.Definition(); }, [&](const auto& changes) { return table.Alter(changes); }));
  return merge.schema();
}

Result<CommitResult> Load::WriteTo(const Table& table, Schema columns) {
  WriteOptions options = call_.write;
  if (std::exchange(options.merge_schema, false)) columns = LIMNO_TRY(MergeSchema(table));
  const std::unique_ptr<Writer> writer = LIMNO_TRY(table.NewWriter(options));
  const auto write = [&](const RecordBatch& batch, int64_t /*bytes*/) -> Status {
    rows_ += batch->num_rows();
    ArrowArray array;
    ArrowSchema schema;
    LIMNO_TRY(arrow::ExportRecordBatch(*batch, &array, &schema));
    return writer->Write(&array, &schema);
  };
  if (kept_) {
    for (RecordBatch& batch : *kept_) LIMNO_TRY(write(std::exchange(batch, nullptr), 0));
  } else {
    LIMNO_TRY(Read("Writing", columns, write));
  }
  progress_.Stay("Storing", rows_);
  const CommitMessages messages = LIMNO_TRY(writer->Finish());
  // Ctrl-C also ends the program that feeds a pipe, which looks like the end of the input.
  if (const Status status = call_.context.CheckCancelled(); !status.ok()) {
    LIMNO_TRY(table.Abort(messages));
    return status.error();
  }
  Result<CommitResult> result = table.Commit(messages, call_.commit);
  progress_.Erase();
  return result;
}

Status Load::Read(std::string_view activity, Schema columns, const Consumer& consume) {
  activity_ = activity;
  const std::string& kind = call_.write.row_kind_column;
  if (ResolveColumn(columns, kind).ok())
    return Invalid("--row-kind names \"{}\", which is a column of the table", kind);
  if (!kind.empty()) {
    columns.push_back(
        {.name = kind, .type = {.id = TypeId::kVarChar, .nullable = false, .precision = kUnlimitedLength}});
  }
  return input_->Read(columns, [&, schema = ToArrow(columns)](InputBatch rows) -> Status {
    // The writer checks them too, but knows no file or line.
    if (!kind.empty()) LIMNO_TRY(ParseRowKinds(*rows.batch.columns.back(), kind, rows.name_row, call_.context));
    const int64_t bytes = rows.batch.rows * BatchSource(rows.batch).row_bytes();
    return consume(arrow::RecordBatch::Make(schema, rows.batch.rows, std::move(rows.batch.columns)), bytes);
  });
}

}  // namespace limno::cli
