// Limno as a contestant, through its public interface and with its defaults.

#include <utility>

#include <arrow/c/bridge.h>

#include "driver.h"
#include "limno/table.h"

namespace limno::bench {
namespace {

template <typename T>
arrow::Result<T> ToArrow(Result<T> result) {
  if (!result.ok()) return arrow::Status::UnknownError(result.error().message);
  return *std::move(result);
}

arrow::Result<Table> Open(const Request& request) {
  return ToArrow(Table::Open(request.table, Context(ContextOptions{.threads = request.threads})));
}

class Limno final : public Contestant {
 public:
  arrow::Result<uint64_t> Scan(const Request& request) override {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    ARROW_ASSIGN_OR_RAISE(ArrowArrayStream stream, ToArrow(table.Scan()));
    ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::ImportRecordBatchReader(&stream));
    return Drain(*reader, request);
  }

  arrow::Result<uint64_t> Count(const Request& request) override {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    return ToArrow(table.Count());
  }

  arrow::Result<uint64_t> Write(const Request& request, const arrow::RecordBatchVector& input) override {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::RecordBatchReader::Make(input));
    return Commit(table, reader, {});
  }

  arrow::Result<uint64_t> Stream(const Request& request, const arrow::RecordBatchVector& input) override {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    ARROW_ASSIGN_OR_RAISE(const auto rows, arrow::Table::FromRecordBatches(input));
    CommitOptions options{.user = "bench"};
    for (int64_t start = 0; start < rows->num_rows(); start += request.commit_rows) {
      ++options.identifier;
      const auto reader = std::make_shared<arrow::TableBatchReader>(rows->Slice(start, request.commit_rows));
      ARROW_RETURN_NOT_OK(Commit(table, reader, options));
    }
    return rows->num_rows();
  }

  arrow::Result<uint64_t> Find(const Request& request, const arrow::RecordBatchVector& input) override {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    ARROW_ASSIGN_OR_RAISE(const auto ids, input.front()->SelectColumns({0}));
    ArrowArray keys{};
    ArrowSchema schema{};
    ARROW_RETURN_NOT_OK(arrow::ExportRecordBatch(*ids, &keys, &schema));
    ARROW_ASSIGN_OR_RAISE(ArrowArrayStream stream, ToArrow(table.Lookup(&keys, &schema)));
    ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::ImportRecordBatchReader(&stream));
    return Drain(*reader, request);
  }

  arrow::Result<uint64_t> Compact(const Request& request, const arrow::RecordBatchVector& /*input*/) override {
    return Optimize(request, {.full = true});
  }

  arrow::Result<uint64_t> Minor(const Request& request, const arrow::RecordBatchVector& /*input*/) override {
    return Optimize(request, {});
  }

  arrow::Result<uint64_t> Plan(const Request& request) override {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    ScanOptions options;
    if (request.ids_below > 0) options.filter = Col("id") < request.ids_below;
    ARROW_ASSIGN_OR_RAISE(const ScanPlan plan, ToArrow(table.Plan(options)));
    uint64_t files = 0;
    for (const auto& split : plan.splits) files += split->file_count();
    return files;
  }

 private:
  static arrow::Result<uint64_t> Commit(const Table& table, const std::shared_ptr<arrow::RecordBatchReader>& rows,
                                        const CommitOptions& options) {
    ARROW_ASSIGN_OR_RAISE(const auto writer, ToArrow(table.NewWriter()));
    ArrowArrayStream stream{};
    ARROW_RETURN_NOT_OK(arrow::ExportRecordBatchReader(rows, &stream));
    if (const Status status = writer->Write(&stream); !status.ok()) {
      return arrow::Status::UnknownError(status.error().message);
    }
    ARROW_ASSIGN_OR_RAISE(const CommitMessages messages, ToArrow(writer->Finish()));
    ARROW_ASSIGN_OR_RAISE(const CommitResult commit, ToArrow(table.Commit(messages, options)));
    return commit.snapshot_id.value_or(0);
  }

  static arrow::Result<uint64_t> Optimize(const Request& request, const OptimizeOptions& options) {
    ARROW_ASSIGN_OR_RAISE(const Table table, Open(request));
    ARROW_ASSIGN_OR_RAISE(const OptimizeResult result, ToArrow(table.Optimize(options)));
    return result.snapshot_id.value_or(0);
  }
};

}  // namespace
}  // namespace limno::bench

int main() {
  limno::bench::Limno limno;
  return limno::bench::Serve(limno);
}
