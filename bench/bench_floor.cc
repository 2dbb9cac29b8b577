// The floor: plain Arrow doing only the unavoidable part of each operation.

#include <functional>

#include <arrow/io/file.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include "driver.h"

namespace limno::bench {
namespace {

class Floor final : public Contestant {
 public:
  arrow::Result<uint64_t> Scan(const Request& request) override {
    return Decode(request, [](std::string_view column) { return !column.starts_with('_'); });
  }

  arrow::Result<uint64_t> Count(const Request& request) override {
    return Decode(request, [](std::string_view column) { return column.starts_with("_KEY_"); });
  }

  arrow::Result<uint64_t> Write(const Request& request, const arrow::RecordBatchVector& input) override {
    ARROW_RETURN_NOT_OK(arrow::SetCpuThreadPoolCapacity(request.threads));
    const auto properties =
        parquet::WriterProperties::Builder().compression(parquet::Compression::ZSTD)->compression_level(1)->build();
    const auto arrow_properties =
        parquet::ArrowWriterProperties::Builder().set_use_threads(request.threads > 1)->build();
    ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::FileOutputStream::Open(request.table + "/floor.parquet"));
    ARROW_ASSIGN_OR_RAISE(const auto writer,
                          parquet::arrow::FileWriter::Open(*input.front()->schema(), arrow::default_memory_pool(), file,
                                                           properties, arrow_properties));
    for (const auto& batch : input) ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*batch));
    ARROW_RETURN_NOT_OK(writer->Close());
    ARROW_RETURN_NOT_OK(file->Close());
    return writer->metadata()->num_rows();
  }

  arrow::Result<uint64_t> Compact(const Request& request, const arrow::RecordBatchVector& input) override {
    ARROW_ASSIGN_OR_RAISE(const uint64_t rows, Scan(request));
    ARROW_RETURN_NOT_OK(Write(request, input));
    return rows;
  }

  arrow::Result<uint64_t> Minor(const Request& request, const arrow::RecordBatchVector& input) override {
    return Compact(request, input);
  }

 private:
  static arrow::Result<uint64_t> Decode(const Request& request, const std::function<bool(std::string_view)>& wanted) {
    ARROW_RETURN_NOT_OK(arrow::SetCpuThreadPoolCapacity(request.threads));
    uint64_t total = 0;
    for (const std::string& path : request.files) {
      ARROW_ASSIGN_OR_RAISE(const auto file, OpenParquet(path, request.threads > 1));
      const auto metadata = file->parquet_reader()->metadata();
      std::vector<int> columns;
      for (int column = 0; column < metadata->num_columns(); ++column) {
        if (wanted(metadata->schema()->Column(column)->name())) columns.push_back(column);
      }
      const auto row_groups = std::views::iota(0, file->num_row_groups()) | std::ranges::to<std::vector>();
      ARROW_ASSIGN_OR_RAISE(const auto reader, file->GetRecordBatchReader(row_groups, columns));
      ARROW_ASSIGN_OR_RAISE(const uint64_t value, Drain(*reader, request));
      total += value;
    }
    return total;
  }
};

}  // namespace
}  // namespace limno::bench

int main() {
  limno::bench::Floor floor;
  return limno::bench::Serve(floor);
}
