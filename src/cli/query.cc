// The commands that read rows.
#include <array>

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <unistd.h>

#include "base/try.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "model/public_layout.h"

namespace limno::cli {
namespace {

constexpr int64_t kRowsOnTerminal = 40;

Status Discard(const RowStream& rows) {
  return rows.for_each([](const Batch&) { return Status(); });
}

// In the order of `OutputFormat`.
constexpr std::array kPrinters{PrintTable, PrintCsv, PrintJsonLines, PrintParquet, PrintArrow, Discard};

struct Query {
  Table table;
  ScanOptions options;
};

Result<Query> QueryOf(const Call& call) {
  ScanOptions options = call.scan;
  if (call.where) options.filter = LIMNO_TRY(ParseFilter(*call.where));
  Result<Table> table = call.OpenTable();
  // `orders$files` is a metadata table, unless a table has that very name.
  const size_t sign = call.table.find_last_of("$/");
  if ((call.catalog || IsNotFound(table)) && sign != std::string::npos && call.table[sign] == '$' &&
      !options.metadata_table) {
    options.metadata_table = call.table.substr(sign + 1);
    table = call.OpenTable(call.table.substr(0, sign));
  }
  return Query{LIMNO_TRY(std::move(table)), std::move(options)};
}

Result<Schema> FieldsOf(const ScanPlan& plan) {
  if (plan.options.columns.empty()) return plan.table_schema;
  const Schema known = UnionOf(plan.table_schema, plan.hidden_columns);
  Schema fields;
  for (const std::string& name : plan.options.columns) fields.push_back(known[LIMNO_TRY(ResolveColumn(known, name))]);
  return fields;
}

// Arrow's own importer would put its words around the message of an error.
class Stream {
 public:
  explicit Stream(ArrowArrayStream stream) : stream_(stream) {}
  Stream(const Stream&) = delete;
  ~Stream() { stream_.release(&stream_); }

  /// Null at the end.
  Result<std::shared_ptr<arrow::RecordBatch>> Next(const std::shared_ptr<arrow::Schema>& schema) {
    ArrowArray array{};
    if (stream_.get_next(&stream_, &array) != 0) return Error{ErrorKind::kIo, stream_.get_last_error(&stream_)};
    if (array.release == nullptr) return nullptr;
    return LIMNO_TRY(arrow::ImportRecordBatch(&array, schema));
  }

 private:
  ArrowArrayStream stream_;
};

}  // namespace

Status Scan(const Call& call) {
  // In a pipe, the command at the other end may be drawing on the same terminal.
  const bool show_progress = call.output == OutputFormat::kNone || lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
  const bool preview = isatty(STDOUT_FILENO) && call.output == OutputFormat::kTable && !call.scan.limit;
  auto [table, options] = LIMNO_TRY(QueryOf(call));
  if (preview) options.limit = kRowsOnTerminal + 1;
  const ScanPlan plan = LIMNO_TRY(table.Plan(options));
  const Schema fields = LIMNO_TRY(FieldsOf(plan));
  Stream stream(LIMNO_TRY(table.Read(plan)));

  int64_t rows = 0;
  const auto for_each = [&, schema = ToPublicArrow(fields)](const std::function<Status(Batch)>& visit) -> Status {
    ProgressBar progress;
    while (const std::shared_ptr<arrow::RecordBatch> next = LIMNO_TRY(stream.Next(schema))) {
      rows += next->num_rows();
      const auto shown = preview && rows > kRowsOnTerminal ? next->Slice(0, next->num_rows() - 1) : next;
      LIMNO_TRY(visit(LIMNO_TRY(EngineLayout({shown->num_rows(), shown->column_data()}, fields, call.context))));
      if (show_progress) progress.Show("Reading", rows, 0);
    }
    return {};
  };
  LIMNO_TRY(kPrinters[static_cast<size_t>(call.output)]({fields, for_each, call.context}));
  if (preview && rows > kRowsOnTerminal) {
    Tell("note",
         std::format("these are the first {} rows; --limit N shows more, and a pipe gets all", kRowsOnTerminal));
  }
  return {};
}

Status Count(const Call& call) {
  const auto [table, options] = LIMNO_TRY(QueryOf(call));
  return Print(std::format("{}\n", LIMNO_TRY(table.Count(options))), call.context);
}

}  // namespace limno::cli
