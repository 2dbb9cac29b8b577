#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "api/guarded.h"
#include "api/merging_writer.h"
#include "model/convert.h"
#include "table/row_kinds.h"
#include "table/table_format.h"

namespace limno {
namespace {

// Routing a part of a large batch at a time keeps its scratch space in the cache.
constexpr int64_t kSliceRows = 128 << 10;

class ArrowWriter final : public Writer {
 public:
  /// `merging` is null, or is `rows`.
  ArrowWriter(std::unique_ptr<RowWriter> rows, MergingWriter* merging, std::string row_kind_column, Context context)
      : rows_(std::move(rows)),
        merging_(merging),
        row_kind_column_(std::move(row_kind_column)),
        context_(std::move(context)) {}

  Status Write(ArrowArray* batch, ArrowSchema* schema) override {
    const auto imported = arrow::ImportRecordBatch(batch, schema);
    return AbortingOnError([&]() -> Status { return WriteBatch(*LIMNO_TRY(imported)); });
  }

  Status Write(ArrowArrayStream* stream) override {
    const auto imported = arrow::ImportRecordBatchReader(stream);
    return AbortingOnError([&]() -> Status {
      const std::shared_ptr<arrow::RecordBatchReader> reader = LIMNO_TRY(imported);
      while (const std::shared_ptr<arrow::RecordBatch> batch = LIMNO_TRY(reader->Next())) LIMNO_TRY(WriteBatch(*batch));
      return {};
    });
  }

  Result<CommitMessages> Finish() override {
    Result<CommitMessages> messages = AbortingOnError([&] { return rows_->Finish(); });
    rows_.reset();
    return messages;
  }

  void Abort() override { rows_.reset(); }

 private:
  template <typename Call>
  std::invoke_result_t<Call> AbortingOnError(const Call& call) {
    if (!rows_) return Invalid("the writer has ended");
    auto result = Catching(ErrorKind::kIo, call);
    if (!result.ok()) Abort();
    return result;
  }

  Status WriteBatch(const arrow::RecordBatch& batch) {
    for (int64_t begin = 0; begin < batch.num_rows(); begin += kSliceRows) {
      LIMNO_TRY(context_.CheckCancelled());
      LIMNO_TRY(WriteSlice(batch.Slice(begin, kSliceRows)));
    }
    return {};
  }

  Status WriteSlice(std::shared_ptr<arrow::RecordBatch> slice) {
    const int64_t first_row = std::exchange(rows_seen_, rows_seen_ + slice->num_rows());
    const RowNamer name_row = [first_row](int64_t row) { return std::format("row {}", first_row + row + 1); };
    Column kinds;
    if (!row_kind_column_.empty()) {
      Schema given;
      for (const std::string& name : slice->schema()->field_names()) given.push_back({.name = name});
      const auto position = static_cast<int>(LIMNO_TRY(Naming("row kinds", ResolveColumn(given, row_kind_column_))));
      const Field field{.name = row_kind_column_, .type = {.precision = kUnlimitedLength}};
      const Column text = LIMNO_TRY(ConvertColumn(slice->column_data(position), field, name_row, context_));
      kinds = LIMNO_TRY(ParseRowKinds(*text, row_kind_column_, name_row, context_));
      if (FindField(rows_->schema(), given[position].name) == nullptr) slice = LIMNO_TRY(slice->RemoveColumn(position));
    }
    Batch rows = LIMNO_TRY(merging_ != nullptr ? merging_->Admit(*slice, name_row)
                                               : ConvertBatch(*slice, rows_->schema(), name_row, context_));
    return rows_->Write(std::move(rows), std::move(kinds));
  }

  std::unique_ptr<RowWriter> rows_;
  MergingWriter* merging_;
  std::string row_kind_column_;
  Context context_;
  int64_t rows_seen_ = 0;
};

}  // namespace

Result<std::unique_ptr<Writer>> Table::NewWriter(const WriteOptions& options) const {
  return Guarded([&]() -> Result<std::unique_ptr<Writer>> {
    std::unique_ptr<MergingWriter> merging;
    if (options.merge_schema) merging = LIMNO_TRY(MergingWriter::Open(format_, options));
    MergingWriter* const merges = merging.get();
    std::unique_ptr<RowWriter> rows = std::move(merging);
    if (!rows) rows = LIMNO_TRY(format_->NewWriter(options));
    return std::make_unique<ArrowWriter>(std::move(rows), merges, options.row_kind_column, format_->context());
  });
}

}  // namespace limno
