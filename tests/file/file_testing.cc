#include "file/file_testing.h"

#include <numeric>

#include <arrow/array.h>
#include <arrow/compute/api_vector.h>
#include <arrow/json/from_string.h>
#include <gtest/gtest.h>

namespace limno {
namespace {

class StringOutput final : public OutputFile {
 public:
  StringOutput(std::string& bytes, size_t room) : bytes_(bytes), room_(room) {}

  Status Write(std::string_view more) override {
    if (bytes_.size() + more.size() > room_) return Fail(ErrorKind::kIo, "the disk is full");
    bytes_ += more;
    return {};
  }
  Status Close() override { return {}; }

 private:
  std::string& bytes_;
  size_t room_;
};

void Number(Schema& fields, bool named, Dialect dialect, int32_t& next) {
  for (Field& field : fields) {
    if (named || dialect == Dialect::kIceberg) field.id = next++;
    Number(field.type.children, field.type.id == TypeId::kRow, dialect, next);
  }
}

}  // namespace

const Context& TestContext() {
  static const Context context({.threads = 2});
  return context;
}

Status MemoryInput::ReadAt(int64_t offset, int64_t length, void* out) {
  if (failing) return Fail(ErrorKind::kIo, "the disk is gone");
  if (offset < 0 || length < 0 || length > size() - offset) return Corrupt("a read passes the end of the file");
  bytes_read += length;
  bytes_.copy(static_cast<char*>(out), length, offset);
  return {};
}

std::unique_ptr<OutputFile> MemoryOutput(std::string& bytes, size_t room) {
  return std::make_unique<StringOutput>(bytes, room);
}

Schema SchemaOf(std::string_view sql) {
  Schema fields = Must(ParseSchema(sql));
  int32_t next = 0;
  Number(fields, true, Dialect::kPaimon, next);
  return fields;
}

Schema IcebergSchemaOf(std::string_view sql) {
  Schema fields = Must(ParseSchema(sql));
  int32_t next = 1;
  Number(fields, true, Dialect::kIceberg, next);
  return fields;
}

Batch RowsOf(Fields fields, std::string_view json) {
  const auto rows = Must(arrow::json::ArrayFromJSONString(arrow::struct_(ToArrow(fields)->fields()), json));
  return {rows->length(), rows->data()->child_data};
}

std::vector<std::string> WritableCodecs(FileFormat format) {
  if (format == FileFormat::kAvro) return {"none", "zstd", "snappy", "deflate", "bzip2"};
  return {"none", "zstd", "snappy", "lz4", format == FileFormat::kOrc ? "zlib" : "gzip"};
}

TypeLimits LimitsOf(FileFormat format) { return {.timestamp_precision = format == FileFormat::kAvro ? 6 : 9}; }

Result<std::string> WriteBytes(FileFormat format, Fields fields, const Batch& batch, const FileOptions& options) {
  std::string bytes;
  const auto writer = LIMNO_TRY(NewFileWriter(format, MemoryOutput(bytes), fields, options, TestContext()));
  LIMNO_TRY(writer->Write(BatchSource(batch), {0, batch.rows}));
  LIMNO_TRY(writer->Finish());
  return bytes;
}

Result<std::shared_ptr<FileReader>> OpenBytes(FileFormat format, std::string bytes, const FileOptions& options) {
  return OpenFileReader(format, std::make_shared<MemoryInput>(std::move(bytes)), kTestPath, options, TestContext());
}

Result<std::vector<Batch>> ReadBytes(FileFormat format, std::string bytes, Fields fields, const FileOptions& options) {
  return ReadAll(*LIMNO_TRY(OpenBytes(format, std::move(bytes), options)), fields);
}

Column ArrowTake(const Column& column, const RowSelection& rows) {
  std::vector<int64_t> positions(rows.count());
  for (int64_t i = 0; i < rows.count(); ++i) positions[i] = rows.range.begin + (rows.whole() ? i : rows.offsets[i]);
  const arrow::Int64Array indices(rows.count(), arrow::Buffer::FromVector(positions));
  return Must(arrow::compute::Take(*arrow::MakeArray(column), indices))->data();
}

void ExpectSameColumn(const Column& expected, const Column& actual) {
  const auto want = arrow::MakeArray(expected);
  const auto got = arrow::MakeArray(actual);
  ASSERT_EQ(got->ValidateFull().ToString(), "OK");
  ASSERT_EQ(got->type()->ToString(), want->type()->ToString());
  ASSERT_EQ(got->length(), want->length());
  const auto exactly = arrow::EqualOptions::Defaults().nans_equal(true).signed_zeros_equal(false);
  if (got->Equals(want, exactly)) return;
  int64_t row = 0;
  while (row + 1 < got->length() && got->RangeEquals(row, row + 1, row, want, exactly)) ++row;
  FAIL() << "row " << row << " of " << want->type()->ToString() << " is\n"
         << got->Slice(row, 1)->ToString() << "\nand not\n"
         << want->Slice(row, 1)->ToString();
}

void ExpectSameRows(const Batch& expected, const std::vector<Batch>& actual) {
  int64_t row = 0;
  for (const Batch& batch : actual) {
    ASSERT_EQ(batch.columns.size(), expected.columns.size());
    ASSERT_LE(row + batch.rows, expected.rows);
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      ExpectSameColumn(expected.columns[i]->Slice(row, batch.rows), batch.columns[i]);
    }
    row += batch.rows;
  }
  EXPECT_EQ(row, expected.rows);
}

void ExpectSelections(FileReader& reader, Fields fields, const Batch& expected, RandomData& random) {
  Schema wanted;
  std::vector<Column> columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (random.OneIn(5)) continue;
    const int64_t place = random.Between(0, std::ssize(wanted));
    wanted.insert(wanted.begin() + place, fields[i]);
    columns.insert(columns.begin() + place, expected.columns[i]);
  }
  const auto cursor = Must(reader.NewCursor(wanted));
  for (const RowRange block : Must(reader.Blocks({}, {}))) {
    const int64_t longest = std::max<int64_t>(block.size() / random.Pick({1, 2, 8}), 1);
    for (RowRange range{block.begin, block.begin}; range.end < block.end;) {
      range = {range.end, std::min(range.end + random.Between(1, longest), block.end)};
      if (random.OneIn(3)) continue;
      const std::vector<uint32_t> offsets = random.OneIn(3) ? std::vector<uint32_t>() : random.Offsets(range.size());
      const RowSelection rows{range, offsets};
      Batch picked{rows.count()};
      for (const Column& column : columns) picked.columns.push_back(ArrowTake(column, rows));
      ExpectSameRows(picked, {Must(cursor->Read(rows))});
    }
  }
}

}  // namespace limno
