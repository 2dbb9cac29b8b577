// Parquet and ORC against Arrow's own readers and writers, and the use of their statistics.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <gmock/gmock.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/page_index.h>

#include "file/file_testing.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Table = std::shared_ptr<arrow::Table>;

// The type that Arrow's ORC code has for it: everything nullable, nanoseconds only, and no time of day.
DataType Loosened(DataType type) {
  type.nullable = true;
  if (type.id == TypeId::kTime) type.id = TypeId::kInt;
  if (IsTimestamp(type)) type.precision = 9;
  for (Field& child : type.children) child.type = Loosened(child.type);
  return type;
}

// Arrow's writers refuse values under null lists, which taking the rows removes.
Column As(const Column& column, const DataType& type) {
  return Must(arrow::compute::Cast(*arrow::MakeArray(ArrowTake(column, {{0, column->length}})), ToArrow(type)))->data();
}

Table ToTable(Fields fields, const Batch& batch) {
  arrow::ArrayVector arrays;
  for (size_t i = 0; i < fields.size(); ++i) arrays.push_back(arrow::MakeArray(As(batch.columns[i], fields[i].type)));
  return arrow::Table::Make(ToArrow(fields), arrays);
}

std::shared_ptr<arrow::io::BufferReader> ArrowInput(const std::string& bytes) {
  return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(bytes));
}

Table ReadWithArrow(FileFormat format, const std::string& bytes) {
  arrow::MemoryPool* pool = arrow::default_memory_pool();
  if (format == FileFormat::kOrc)
    return Must(Must(arrow::adapters::orc::ORCFileReader::Open(ArrowInput(bytes), pool))->Read());
  return Must(Must(parquet::arrow::OpenFile(ArrowInput(bytes), pool))->ReadTable());
}

std::vector<parquet::Encoding::type> EncodingsOf(parquet::Type::type type) {
  using enum parquet::Encoding::type;
  switch (type) {
    case parquet::Type::BOOLEAN:
      return {PLAIN, RLE};
    case parquet::Type::INT32:
    case parquet::Type::INT64:
      return {PLAIN, DELTA_BINARY_PACKED, BYTE_STREAM_SPLIT};
    case parquet::Type::INT96:
      return {PLAIN};
    case parquet::Type::BYTE_ARRAY:
      return {PLAIN, DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY};
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return {PLAIN, DELTA_BYTE_ARRAY, BYTE_STREAM_SPLIT};
    default:
      return {PLAIN, BYTE_STREAM_SPLIT};
  }
}

std::string WriteParquetWithArrow(const arrow::Table& table, RandomData& random) {
  using enum arrow::Compression::type;
  parquet::ArrowWriterProperties::Builder mapping;
  if (random.OneIn(4)) mapping.enable_deprecated_int96_timestamps();
  if (random.OneIn(4)) mapping.disable_compliant_nested_types();
  parquet::WriterProperties::Builder properties;
  properties.data_page_version(random.Pick({parquet::ParquetDataPageVersion::V1, parquet::ParquetDataPageVersion::V2}));
  properties.compression(random.Pick({UNCOMPRESSED, SNAPPY, GZIP, BROTLI, ZSTD, LZ4, LZ4_HADOOP}));
  properties.write_batch_size(random.Pick({7, 100, 1024}));
  properties.data_pagesize(random.Pick({1, 500, 1 << 20}));
  properties.dictionary_pagesize_limit(random.Pick({100, 1 << 20}));
  random.OneIn(2) ? properties.enable_write_page_index() : properties.disable_write_page_index();
  if (random.OneIn(2)) properties.enable_store_decimal_as_integer();
  if (random.OneIn(2)) properties.enable_page_checksum();
  if (random.OneIn(5)) properties.disable_statistics();
  std::shared_ptr<parquet::SchemaDescriptor> stored;
  Must(parquet::arrow::ToParquetSchema(table.schema().get(), *properties.build(), *mapping.build(), &stored));
  for (int i = 0; i < stored->num_columns(); ++i) {
    properties.encoding(stored->Column(i)->path(), random.Pick(EncodingsOf(stored->Column(i)->physical_type())));
    if (!random.OneIn(3)) properties.disable_dictionary(stored->Column(i)->path());
  }
  const auto out = Must(arrow::io::BufferOutputStream::Create());
  Must(parquet::arrow::WriteTable(table, arrow::default_memory_pool(), out, random.Pick({150, 10'000}),
                                  properties.build(), mapping.build()));
  return Must(out->Finish())->ToString();
}

std::string WriteOrcWithArrow(const arrow::Table& table, RandomData& random) {
  using enum arrow::Compression::type;
  const arrow::adapters::orc::WriteOptions options{.batch_size = 150,
                                                   .file_version = {0, random.Pick({11, 12})},
                                                   .stripe_size = random.Pick({1, 1 << 20}),
                                                   .compression = random.Pick({UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4}),
                                                   .row_index_stride = random.Pick({0, 20, 10'000}),
                                                   .dictionary_key_size_threshold = random.Pick({0.0, 1.0})};
  const auto out = Must(arrow::io::BufferOutputStream::Create());
  const auto writer = Must(arrow::adapters::orc::ORCFileWriter::Open(out.get(), options));
  Must(writer->Write(table));
  Must(writer->Close());
  return Must(out->Finish())->ToString();
}

class Columnar : public testing::TestWithParam<FileFormat> {
 protected:
  std::string WriteWithArrow(Schema fields, const Batch& batch, RandomData& random) const {
    if (format_ == FileFormat::kParquet) return WriteParquetWithArrow(*ToTable(fields, batch), random);
    for (Field& field : fields) field.type = Loosened(field.type);
    return WriteOrcWithArrow(*ToTable(fields, batch), random);
  }

  const FileFormat format_ = GetParam();
};

INSTANTIATE_TEST_SUITE_P(, Columnar, testing::Values(FileFormat::kParquet, FileFormat::kOrc),
                         testing::PrintToStringParamName());

TEST_P(Columnar, ArrowReadsWhatLimnoWrote) {
  for (int seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const bool large = seed % 25 == 0;
    const Schema fields = random.Columns(large ? 2 : 5, {.depth = large ? 0 : 3});
    const Batch batch = random.Rows(fields, large ? 70'000 : random.Between(1, 500));
    const FileOptions options{.codec = random.Pick(WritableCodecs(format_)), .orc_legacy_instants = false};
    const Table table =
        Must(ReadWithArrow(format_, Must(WriteBytes(format_, fields, batch, options)))->CombineChunks());
    ASSERT_EQ(table->ColumnNames(), FieldNames(fields));
    for (size_t i = 0; i < fields.size(); ++i) {
      const DataType loose = Loosened(fields[i].type);
      ExpectSameColumn(As(batch.columns[i], loose), As(table->column(i)->chunk(0)->data(), loose));
    }
  }
}

TEST_P(Columnar, LimnoReadsWhatArrowWrote) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    // Arrow's ORC writer mixes up the values of a row in a row.
    const Schema fields = random.Columns(5, {.depth = format_ == FileFormat::kOrc ? 1 : 3});
    const Batch batch = random.Rows(fields, random.Between(1, 600));
    const auto reader = Must(OpenBytes(format_, WriteWithArrow(fields, batch, random)));
    ExpectSameRows(batch, Must(ReadAll(*reader, fields)));
    ExpectSelections(*reader, fields, batch, random);
  }
}

Expression RandomTest(const Field& field, const Value& value, RandomData& random) {
  using enum Expression::Op;
  const Col column(field.name);
  if (IsNull(value)) return random.OneIn(2) ? column.IsNull() : !column.IsNull();
  return {random.Pick({kEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual}),
          field.name,
          {Operand(FormatValue(value, field.type))}};
}

TEST_P(Columnar, PruningKeepsEveryBlockWithAMatch) {
  size_t pruned = 0;
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const Schema fields = random.Columns(1, {.depth = 0});
    const Batch batch = random.Rows(fields, 500);
    const auto reader =
        Must(OpenBytes(format_, seed % 2 == 0 ? WriteWithArrow(fields, batch, random)
                                              : Must(WriteBytes(format_, fields, batch, {.block_bytes = 1}))));
    const std::vector<RowRange> all = Must(reader->Blocks({}, {}));
    for (int trial = 0; trial < 20; ++trial) {
      const Value value =
          trial % 2 == 0 ? ValueAt(*batch.columns[0], random.Between(0, 499)) : random.Scalar(fields[0].type);
      const Predicate filter = Must(Bind(RandomTest(fields[0], value, random), fields));
      const std::vector<RowRange> kept = Must(reader->Blocks(filter, fields));
      pruned += all.size() - kept.size();
      for (const int64_t row : Must(Evaluate(filter, fields, batch, TestContext()))) {
        ASSERT_TRUE(std::ranges::any_of(kept, [=](RowRange block) { return block.begin <= row && row < block.end; }))
            << ToString(fields[0].type) << " " << FormatValue(value, fields[0].type);
      }
    }
  }
  EXPECT_GT(pruned, 1000);
}

TEST_P(Columnar, EveryOrderedTypePrunes) {
  const Schema fields = SchemaOf(
      "i SMALLINT, f FLOAT, p DECIMAL(9, 2), q DECIMAL(30, 2), s STRING, d DATE, t TIMESTAMP(3), "
      "z TIMESTAMP(6) WITH LOCAL TIME ZONE, n INT");
  const std::string rows[] = {R"([1, 1, "-1.50", "-1.50", "a", 1, "2020-01-01", "2020-01-01T00:00Z", null])",
                              R"([2, 2, "20.00", "20.00", "é", 2, "2021-01-01", "2021-01-01T00:00Z", 1])"};
  std::string bytes;
  const auto writer = Must(NewFileWriter(format_, MemoryOutput(bytes), fields, {.block_bytes = 1}, TestContext()));
  for (const std::string& row : rows) Must(writer->Write(BatchSource(RowsOf(fields, "[" + row + "]")), {0, 1}));
  Must(writer->Finish());
  const auto reader = Must(OpenBytes(format_, bytes));
  Schema tested = fields;
  tested.push_back({.id = 99, .name = "absent", .type = {.id = TypeId::kInt}});
  for (const char* sql : {"i = 2", "f = 2", "p > 0", "q = 20", "s > 'z'", "d = '1970-01-03'", "t > '2020-06-01'",
                          "z > '2020-06-01'", "n IS NOT NULL", "absent = 1 OR i = 2"}) {
    const std::vector<RowRange> blocks = Must(reader->Blocks(Must(Bind(Must(ParseFilter(sql)), tested)), tested));
    EXPECT_TRUE(blocks.size() == 1 && blocks[0].begin == 1) << sql << " keeps " << blocks.size();
  }
}

TEST_P(Columnar, OneRowCostsAFractionOfItsBlock) {
  const Schema fields = SchemaOf("id BIGINT NOT NULL");
  RandomData random(1);
  std::vector<int64_t> values(1'000'000);
  for (int64_t& value : values) value = random.Between(INT64_MIN, INT64_MAX);
  const Batch batch{std::ssize(values),
                    {arrow::Int64Array(std::ssize(values), arrow::Buffer::FromVector(values)).data()}};
  const auto input = std::make_shared<MemoryInput>(Must(WriteBytes(format_, fields, batch)));
  const auto reader = Must(OpenFileReader(format_, input, kTestPath, {}, TestContext()));
  const RowRange block = Must(reader->Blocks({}, {})).front();
  const std::vector<uint32_t> offsets{static_cast<uint32_t>(block.size() * 9 / 10)};
  const Batch read = Must(Must(reader->NewCursor(fields))->Read({block, offsets}));
  EXPECT_EQ(read.columns[0]->GetValues<int64_t>(1)[0], values[offsets[0]]);
  EXPECT_LT(input->bytes_read, input->size() / 4);
}

TEST(Parquet, FieldIdsAndPageIndexesAreWritten) {
  const Schema fields = SchemaOf("id INT, m MAP<INT, ARRAY<INT>>");
  const std::string bytes =
      Must(WriteBytes(FileFormat::kParquet, fields, RowsOf(fields, "[[7, null], [9, [[1, [2]]]]]")));
  const auto file = parquet::ParquetFileReader::Open(ArrowInput(bytes));
  std::vector<int> ids(3);
  for (int i = 0; i < 3; ++i) ids[i] = file->metadata()->schema()->Column(i)->schema_node()->field_id();
  EXPECT_THAT(ids, testing::ElementsAre(0, 536869886, 536871937));
  const auto indexes = file->GetPageIndexReader()->RowGroup(0);
  const auto bounds = std::static_pointer_cast<parquet::Int32ColumnIndex>(indexes->GetColumnIndex(0));
  EXPECT_THAT(bounds->min_values(), testing::ElementsAre(7));
  EXPECT_THAT(bounds->max_values(), testing::ElementsAre(9));
  EXPECT_EQ(indexes->GetOffsetIndex(2)->page_locations().size(), 1);
}

}  // namespace
}  // namespace limno
