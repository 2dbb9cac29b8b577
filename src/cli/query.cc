// The commands that read rows.
#include <array>

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <unistd.h>

#include "api/lookup.h"
#include "api/scan.h"
#include "base/try.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "model/public_layout.h"
#include "table/gathered_rows.h"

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

// Prints `most` rows at most, and returns how many the stream had given by then.
Result<int64_t> PrintRows(const Call& call, ArrowArrayStream source, const Schema& fields, int64_t most = INT64_MAX,
                          bool continued = false) {
  // In a pipe, the command at the other end may be drawing on the same terminal.
  const bool show_progress = call.output == OutputFormat::kNone || lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
  Stream stream(source);
  int64_t rows = 0;
  const auto for_each = [&, schema = ToPublicArrow(fields)](const std::function<Status(Batch)>& visit) -> Status {
    ProgressBar progress;
    while (const std::shared_ptr<arrow::RecordBatch> next = LIMNO_TRY(stream.Next(schema))) {
      const auto shown = next->Slice(0, most - std::exchange(rows, rows + next->num_rows()));
      LIMNO_TRY(visit(LIMNO_TRY(EngineLayout({shown->num_rows(), shown->column_data()}, fields, call.context))));
      if (show_progress) progress.Show("Reading", rows, 0);
    }
    return {};
  };
  LIMNO_TRY(kPrinters[static_cast<size_t>(call.output)]({fields, for_each, call.context, continued}));
  return rows;
}

Result<Batch> ReadKeys(const Call& call, Fields key) {
  std::vector<Batch> batches;
  LIMNO_TRY(LIMNO_TRY(Input::Find(call.files, call.input, call.context)).Read(key, [&](InputBatch rows) {
    if (rows.batch.rows > 0) batches.push_back(std::move(rows.batch));
    return Status();
  }));
  if (!batches.empty()) return GatheredRows(batches, AllRows(batches), call.context).FetchAll();
  Batch none;
  for (const Field& field : key) none.columns.push_back(LIMNO_TRY(Repeat({}, field.type, 0, call.context)));
  return none;
}

}  // namespace

Status Scan(const Call& call) {
  const bool preview = isatty(STDOUT_FILENO) && call.output == OutputFormat::kTable && !call.scan.limit;
  auto [table, options] = LIMNO_TRY(QueryOf(call));
  if (preview) options.limit = kRowsOnTerminal + 1;
  const ScanPlan plan = LIMNO_TRY(table.Plan(options));
  const Schema fields = LIMNO_TRY(Project(plan));
  const int64_t most = preview ? kRowsOnTerminal : INT64_MAX;
  if (LIMNO_TRY(PrintRows(call, LIMNO_TRY(table.Read(plan)), fields, most)) > most) {
    Tell("note",
         std::format("these are the first {} rows; --limit N shows more, and a pipe gets all", kRowsOnTerminal));
  }
  return {};
}

Status Lookup(const Call& call) {
  const Table table = LIMNO_TRY(call.OpenTable());
  const TableDefinition definition = LIMNO_TRY(table.Definition());
  const Schema key = LIMNO_TRY(KeyFields(definition));
  const Schema fields = LIMNO_TRY(Project({.options = call.scan, .table_schema = definition.schema}));
  const Batch keys = LIMNO_TRY(ReadKeys(call, key));
  ArrowArray array;
  ArrowSchema schema;
  LIMNO_TRY(
      arrow::ExportRecordBatch(*arrow::RecordBatch::Make(ToArrow(key), keys.rows, keys.columns), &array, &schema));
  LIMNO_TRY(PrintRows(call, LIMNO_TRY(table.Lookup(&array, &schema, call.scan)), fields));
  return {};
}

Status Tail(const Call& call) {
  constexpr int64_t kPollMillis = 100;
  if (call.output == OutputFormat::kParquet || call.output == OutputFormat::kArrow) {
    return Invalid("a stream of changes is printed as table, csv or jsonl");
  }
  const auto [table, scan] = LIMNO_TRY(QueryOf(call));
  FollowOptions options = call.follow;
  options.columns = scan.columns;
  options.filter = scan.filter;
  const std::unique_ptr<Follower> follower = LIMNO_TRY(table.Follow(options));
  std::vector<std::string> printed_columns;
  std::optional<int64_t> done;
  while (call.context.CheckCancelled().ok()) {
    const std::optional<ScanPlan> plan = LIMNO_TRY(follower->Next());
    if (plan && !plan->splits.empty()) {
      const Schema fields = LIMNO_TRY(Project(*plan));
      const bool continued = std::exchange(printed_columns, FieldNames(fields)) == FieldNames(fields);
      LIMNO_TRY(PrintRows(call, LIMNO_TRY(table.Read(*plan)), fields, INT64_MAX, continued));
    }
    if (follower->checkpoint() != done) LIMNO_TRY(follower->Acknowledge(*(done = follower->checkpoint())));
    if (!plan && call.once) break;
    if (!plan) call.context.clock().SleepMillis(kPollMillis);
  }
  if (done && options.consumer.empty()) Tell("note", std::format("to continue, pass --checkpoint {}", *done));
  return {};
}

Status Count(const Call& call) {
  const auto [table, options] = LIMNO_TRY(QueryOf(call));
  return Print(std::format("{}\n", LIMNO_TRY(table.Count(options))), call.context);
}

}  // namespace limno::cli
