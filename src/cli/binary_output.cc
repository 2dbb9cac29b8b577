#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "base/memory.h"
#include "base/try.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "file/file_format.h"
#include "model/public_layout.h"

namespace limno::cli {
namespace {

class PrintedFile final : public OutputFile {
 public:
  explicit PrintedFile(Context context) : context_(std::move(context)) {}
  Status Write(std::string_view bytes) override { return Print(bytes, context_); }
  Status Close() override { return {}; }

 private:
  Context context_;
};

class PrintedStream final : public arrow::io::OutputStream {
 public:
  explicit PrintedStream(Context context) : context_(std::move(context)) {}

  using OutputStream::Write;

  arrow::Status Write(const void* data, int64_t length) override {
    position_ += length;
    const Status status = Print({static_cast<const char*>(data), static_cast<size_t>(length)}, context_);
    return status.ok() ? arrow::Status::OK() : ToArrowStatus(status.error());
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  Context context_;
  int64_t position_ = 0;
};

}  // namespace

Status PrintParquet(const RowStream& rows) {
  const FileOptions options{.block_bytes = std::min(FileOptions().block_bytes, rows.context.memory_limit() / 8)};
  LIMNO_TRY(CheckWritable(FileFormat::kParquet, rows.fields, options));
  const std::unique_ptr<FileWriter> writer = LIMNO_TRY(NewFileWriter(
      FileFormat::kParquet, std::make_unique<PrintedFile>(rows.context), rows.fields, options, rows.context));
  LIMNO_TRY(rows.for_each([&](const Batch& batch) { return writer->Write(BatchSource(batch), {0, batch.rows}); }));
  LIMNO_TRY(writer->Finish());
  return {};
}

Status PrintArrow(const RowStream& rows) {
  const std::shared_ptr<arrow::Schema> schema = ToPublicArrow(rows.fields);
  const arrow::ipc::IpcWriteOptions options{.memory_pool = ArrowPool(rows.context), .use_threads = false};
  const auto writer =
      LIMNO_TRY(arrow::ipc::MakeStreamWriter(std::make_shared<PrintedStream>(rows.context), schema, options));
  LIMNO_TRY(rows.for_each([&](Batch batch) -> Status {
    batch = LIMNO_TRY(PublicLayout(std::move(batch), rows.fields, rows.context));
    LIMNO_TRY(writer->WriteRecordBatch(*arrow::RecordBatch::Make(schema, batch.rows, std::move(batch.columns))));
    return {};
  }));
  LIMNO_TRY(writer->Close());
  return {};
}

}  // namespace limno::cli
