// Parquet, ORC and Arrow files as any program writes them, through Arrow's readers.
#include <algorithm>

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/util.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "base/memory.h"
#include "base/tasks.h"
#include "base/try.h"
#include "file/input/source.h"

namespace limno {
namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;

constexpr int64_t kBatchBytes = 4 << 20;
constexpr int64_t kMaxBatchRows = 32 << 10;

int64_t BatchRows(int64_t rows, int64_t bytes) {
  return std::clamp<int64_t>(kBatchBytes / std::max<int64_t>(bytes / std::max<int64_t>(rows, 1), 1), 1, kMaxBatchRows);
}

class TypedSource final : public Source {
 public:
  /// Gives null at the end.
  using Reader = std::move_only_function<Result<RecordBatch>()>;

  /// `rows` is 0 if it is unknown.
  TypedSource(const SourceArguments& arguments, std::shared_ptr<arrow::Schema> schema, int64_t rows, Reader read)
      : arguments_(arguments), schema_(std::move(schema)), rows_(rows), read_(std::move(read)) {}

  Result<Piece> Next() override {
    const RecordBatch batch = LIMNO_TRY(NextBatch());
    if (!batch) return Piece();
    RowNamer name_row = [name = arguments_.name, first = passed_ + 1](int64_t row) {
      return std::format("{} row {}", name, first + row);
    };
    passed_ += batch->num_rows();
    return Piece([rows = Rows{batch, std::move(name_row)}] { return rows; });
  }

  double share() const override {
    return rows_ > 0 ? static_cast<double>(passed_) / static_cast<double>(rows_) : arguments_.contents.share();
  }

  bool has_types() const override { return true; }

 private:
  // The first batch is empty, so that wrong columns are refused before any row is read. Large batches go out in slices.
  Result<RecordBatch> NextBatch() {
    if (!rest_) {
      // Arrow's own empty batch cannot have extension types.
      arrow::ArrayVector columns;
      for (const auto& field : schema_->fields()) {
        columns.push_back(LIMNO_TRY(arrow::MakeArrayOfNull(field->type(), 0, ArrowPool(arguments_.context))));
      }
      return rest_ = arrow::RecordBatch::Make(schema_, 0, std::move(columns));
    }
    while (rest_->num_rows() == 0) {
      RecordBatch next = LIMNO_TRY(read_());
      if (!next) return next;
      rest_ = std::move(next);
    }
    const int64_t rows = std::min(rest_->num_rows(), 2 * kMaxBatchRows);
    return std::exchange(rest_, rest_->Slice(rows))->Slice(0, rows);
  }

  SourceArguments arguments_;
  std::shared_ptr<arrow::Schema> schema_;
  int64_t rows_;
  Reader read_;
  RecordBatch rest_;
  int64_t passed_ = 0;
};

// Arrow wraps INT96 timestamps around when they do not fit the unit. Nanoseconds end in 2262, and Spark writes 9999.
arrow::TimeUnit::type Int96Unit(parquet::ParquetFileReader& file) {
  constexpr int64_t kMostDays = INT64_MAX / parquet::kNanosecondsPerDay - 1;
  constexpr int64_t kStep = 4096;
  std::vector<parquet::Int96> values(kStep);
  std::vector<int16_t> levels(2 * kStep);
  for (int column = 0; column < file.metadata()->num_columns(); ++column) {
    if (file.metadata()->schema()->Column(column)->physical_type() != parquet::Type::INT96) continue;
    for (int group = 0; group < file.metadata()->num_row_groups(); ++group) {
      const auto reader = std::static_pointer_cast<parquet::Int96Reader>(file.RowGroup(group)->Column(column));
      for (int64_t count = 0; reader->ReadBatch(kStep, levels.data(), &levels[kStep], values.data(), &count) > 0;) {
        const auto far = [](const parquet::Int96& value) {
          return std::abs(int64_t{value.value[2]} - parquet::kJulianToUnixEpochDays) > kMostDays;
        };
        if (std::any_of(values.begin(), values.begin() + count, far)) return arrow::TimeUnit::MICRO;
      }
    }
  }
  return arrow::TimeUnit::NANO;
}

// Decodes the columns of each batch side by side.
struct ParquetBatches {
  Result<RecordBatch> operator()() {
    if (!ready.empty() || rows_left == 0) return TakeReady();
    const int64_t rows = std::min(rows_left, batch_rows);
    arrow::ChunkedArrayVector chunks(columns.size());
    LIMNO_TRY(ParallelFor(context, columns.size(), [&](size_t i) -> Status {
      LIMNO_TRY(columns[i]->NextBatch(rows, &chunks[i]));
      if (chunks[i]->length() != rows) return Corrupt("column \"{}\" ends too soon", schema->field(i)->name());
      return {};
    }));
    rows_left -= rows;
    ready = LIMNO_TRY(arrow::TableBatchReader(arrow::Table::Make(schema, std::move(chunks), rows)).ToRecordBatches());
    std::ranges::reverse(ready);
    return TakeReady();
  }

  RecordBatch TakeReady() {
    if (ready.empty()) return nullptr;
    RecordBatch batch = std::move(ready.back());
    ready.pop_back();
    return batch;
  }

  Context context;
  std::unique_ptr<parquet::arrow::FileReader> file;
  std::shared_ptr<arrow::Schema> schema;
  std::vector<std::unique_ptr<parquet::arrow::ColumnReader>> columns;
  int64_t rows_left = 0;
  int64_t batch_rows = 0;
  arrow::RecordBatchVector ready;
};

// Arrow's IPC readers trust the offsets in a file.
Result<RecordBatch> Validated(RecordBatch batch) {
  if (batch) LIMNO_TRY(batch->ValidateFull());
  return batch;
}

}  // namespace

Result<std::unique_ptr<Source>> OpenParquet(const SourceArguments& arguments) {
  arrow::MemoryPool* pool = ArrowPool(arguments.context);
  parquet::ReaderProperties properties(pool);
  properties.enable_buffered_stream();
  properties.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  LIMNO_TRY(builder.Open(LIMNO_TRY(arguments.contents.Seekable(arguments.context)), properties));
  parquet::ArrowReaderProperties arrow_properties(/*use_threads=*/false);
  arrow_properties.set_pre_buffer(false);
  arrow_properties.set_coerce_int96_timestamp_unit(Int96Unit(*builder.raw_reader()));

  ParquetBatches batches{arguments.context,
                         LIMNO_TRY(builder.memory_pool(pool)->properties(arrow_properties)->Build())};
  LIMNO_TRY(batches.file->GetSchema(&batches.schema));
  for (int i = 0; i < batches.schema->num_fields(); ++i) {
    LIMNO_TRY(batches.file->GetColumn(i, &batches.columns.emplace_back()));
  }
  const std::shared_ptr<parquet::FileMetaData> footer = batches.file->parquet_reader()->metadata();
  batches.batch_rows = kMaxBatchRows;
  for (int i = 0; i < footer->num_row_groups(); ++i) {
    const auto group = footer->RowGroup(i);
    batches.batch_rows = std::min(batches.batch_rows, BatchRows(group->num_rows(), group->total_byte_size()));
    batches.rows_left += group->num_rows();
  }
  const std::shared_ptr<arrow::Schema> schema = batches.schema;
  return std::make_unique<TypedSource>(arguments, schema, footer->num_rows(), std::move(batches));
}

Result<std::unique_ptr<Source>> OpenOrc(const SourceArguments& arguments) {
  constexpr int64_t kUsualCompression = 4;
  const std::shared_ptr<arrow::adapters::orc::ORCFileReader> file = LIMNO_TRY(arrow::adapters::orc::ORCFileReader::Open(
      LIMNO_TRY(arguments.contents.Seekable(arguments.context)), ArrowPool(arguments.context)));
  const int64_t rows = file->NumberOfRows();
  const auto reader =
      LIMNO_TRY(file->GetRecordBatchReader(BatchRows(rows, kUsualCompression * file->GetFileLength()), {}));
  return std::make_unique<TypedSource>(arguments, reader->schema(), rows,
                                       [file, reader]() -> Result<RecordBatch> { return LIMNO_TRY(reader->Next()); });
}

Result<std::unique_ptr<Source>> OpenArrow(const SourceArguments& arguments) {
  constexpr std::string_view kFileMagic = "ARROW1";
  const arrow::ipc::IpcReadOptions options{.memory_pool = ArrowPool(arguments.context), .use_threads = false};
  if (LIMNO_TRY(arguments.contents.stream->Peek(kFileMagic.size())) != kFileMagic) {
    const auto reader = LIMNO_TRY(arrow::ipc::RecordBatchStreamReader::Open(arguments.contents.stream, options));
    return std::make_unique<TypedSource>(arguments, reader->schema(), 0, [reader]() -> Result<RecordBatch> {
      return Validated(LIMNO_TRY(reader->Next()));
    });
  }
  const auto file = LIMNO_TRY(
      arrow::ipc::RecordBatchFileReader::Open(LIMNO_TRY(arguments.contents.Seekable(arguments.context)), options));
  return std::make_unique<TypedSource>(arguments, file->schema(), LIMNO_TRY(file->CountRows()),
                                       [file, next = 0]() mutable -> Result<RecordBatch> {
                                         if (next == file->num_record_batches()) return nullptr;
                                         return Validated(LIMNO_TRY(file->ReadRecordBatch(next++)));
                                       });
}

}  // namespace limno
