// Parquet and ORC against Arrow's own readers and writers, and the use of their statistics.
#include <array>
#include <numeric>

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <gmock/gmock.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/page_index.h>

#include "file/field_ids.h"
#include "file/file_testing.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Table = std::shared_ptr<arrow::Table>;

// The type that Arrow's ORC code has for it: everything nullable, nanoseconds only, and no time of day.
DataType Loosened(DataType type) {
  type.nullable = true;
  if (type.id == TypeId::kTime) type.id = type.precision <= 3 ? TypeId::kInt : TypeId::kBigInt;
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
  parquet::ArrowReaderProperties properties;
  properties.set_arrow_extensions_enabled(false);
  parquet::arrow::FileReaderBuilder builder;
  Must(builder.Open(ArrowInput(bytes)));
  return Must(Must(builder.properties(properties)->Build())->ReadTable());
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
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const bool iceberg = seed >= 200;
    RandomData random(seed, iceberg);
    const bool large = seed % 25 == 0;
    const Schema fields = random.Columns(large ? 2 : 5, {.depth = large ? 0 : 3, .iceberg = iceberg});
    const Batch batch = random.Rows(fields, large ? 70'000 : random.Between(1, 500));
    const FileOptions options{.codec = random.Pick(WritableCodecs(format_)),
                              .orc_legacy_instants = false,
                              .dialect = iceberg ? Dialect::kIceberg : Dialect::kPaimon};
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
    const bool iceberg = seed % 4 == 1;
    RandomData random(seed, iceberg);
    const Schema fields = random.Columns(1, {.depth = 0, .iceberg = iceberg});
    const FileOptions options{.block_bytes = 1, .dialect = iceberg ? Dialect::kIceberg : Dialect::kPaimon};
    const Batch batch = random.Rows(fields, 500);
    const auto reader = Must(OpenBytes(format_, seed % 2 == 0 ? WriteWithArrow(fields, batch, random)
                                                              : Must(WriteBytes(format_, fields, batch, options))));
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

constexpr const char* kIcebergColumns =
    "t TIME(6), n TIMESTAMP(9) NOT NULL, z TIMESTAMPTZ(6), u UUID, f BINARY(3), `a b` MAP<BIGINT, ARRAY<BYTES>>";

TEST(Parquet, IcebergTypesAndIdsAreTheSpecs) {
  const Schema fields = IcebergSchemaOf(kIcebergColumns);
  const std::string bytes =
      Must(WriteBytes(FileFormat::kParquet, fields, RowsOf(fields, "[]"), {.dialect = Dialect::kIceberg}));
  const auto footer = parquet::ReadMetaData(ArrowInput(bytes));
  std::vector<std::string> leaves;
  for (int i = 0; i < footer->num_columns(); ++i) {
    const parquet::ColumnDescriptor& column = *footer->schema()->Column(i);
    leaves.push_back(std::format("{} {} {} {}", column.schema_node()->field_id(), column.path()->ToDotString(),
                                 parquet::TypeToString(column.physical_type(), column.type_length()),
                                 column.logical_type()->ToString()));
  }
  using testing::StartsWith;
  EXPECT_THAT(leaves,
              testing::ElementsAre("1 t INT64 Time(isAdjustedToUTC=false, timeUnit=microseconds)",
                                   StartsWith("2 n INT64 Timestamp(isAdjustedToUTC=false, timeUnit=nanoseconds"),
                                   StartsWith("3 z INT64 Timestamp(isAdjustedToUTC=true, timeUnit=microseconds"),
                                   "4 u FIXED_LEN_BYTE_ARRAY(16) UUID", "5 f FIXED_LEN_BYTE_ARRAY(3) None",
                                   "7 a_x20b.key_value.key INT64 None",
                                   "9 a_x20b.key_value.value.list.element BYTE_ARRAY None"));
}

TEST(IcebergOrc, TypesAndIdsAreTheSpecs) {
  const Schema fields = IcebergSchemaOf(kIcebergColumns);
  const std::string bytes =
      Must(WriteBytes(FileFormat::kOrc, fields, RowsOf(fields, "[]"), {.dialect = Dialect::kIceberg}));
  const auto file = Must(arrow::adapters::orc::ORCFileReader::Open(ArrowInput(bytes), arrow::default_memory_pool()));
  std::vector<std::string> columns;
  for (const auto schema = Must(file->ReadSchema()); const auto& field : schema->fields()) {
    columns.push_back(field->name());
    for (const auto& [key, value] : field->metadata()->sorted_pairs())
      columns.back() += std::format(" {}={}", key, value);
  }
  EXPECT_THAT(columns,
              testing::ElementsAre("t iceberg.id=1 iceberg.long-type=TIME iceberg.required=false",
                                   "n iceberg.id=2 iceberg.required=true iceberg.timestamp-unit=NANOS",
                                   "z iceberg.id=3 iceberg.required=false iceberg.timestamp-unit=MICROS",
                                   "u iceberg.binary-type=UUID iceberg.id=4 iceberg.required=false",
                                   "f iceberg.binary-type=FIXED iceberg.id=5 iceberg.length=3 iceberg.required=false",
                                   "a b iceberg.id=6 iceberg.required=false"));
  EXPECT_FALSE(Must(file->ReadMetadata())->Contains("limno.timestamp-ltz.zone"));
}

TEST_P(Columnar, BlockOffsetsAndColumnSizesAreTheFooters) {
  const Schema fields = IcebergSchemaOf("id BIGINT, name STRING");
  const Batch batch = RowsOf(fields, R"([[1, "a"], [2, "b"], [3, null]])");
  std::string bytes;
  const auto writer = Must(NewFileWriter(format_, MemoryOutput(bytes), fields,
                                         {.block_bytes = 1, .dialect = Dialect::kIceberg}, TestContext()));
  for (int64_t row = 0; row < batch.rows; ++row) Must(writer->Write(BatchSource(batch), {row, row + 1}));
  const WrittenFile written = Must(writer->Finish());
  const int64_t blocks = std::ssize(written.block_offsets);
  ASSERT_GT(blocks, 1);
  if (format_ == FileFormat::kOrc) {
    const auto file = Must(arrow::adapters::orc::ORCFileReader::Open(ArrowInput(bytes), arrow::default_memory_pool()));
    ASSERT_EQ(blocks, file->NumberOfStripes());
    for (int i = 0; i < blocks; ++i) EXPECT_EQ(written.block_offsets[i], file->GetStripeInformation(i).offset);
    return;
  }
  const auto footer = parquet::ReadMetaData(ArrowInput(bytes));
  ASSERT_EQ(blocks, footer->num_row_groups());
  int64_t name_bytes = 0;
  for (int i = 0; i < blocks; ++i) {
    EXPECT_EQ(written.block_offsets[i], footer->RowGroup(i)->file_offset());
    name_bytes += footer->RowGroup(i)->ColumnChunk(1)->total_compressed_size();
  }
  EXPECT_EQ(written.leaves.at(2).bytes, name_bytes);
}

TEST(Parquet, IcebergGetsDeltasOnlyIfAsked) {
  const Schema fields = IcebergSchemaOf("id BIGINT NOT NULL");
  std::vector<int64_t> values(10'000);
  std::ranges::iota(values, 0);
  const Batch batch{std::ssize(values),
                    {arrow::Int64Array(std::ssize(values), arrow::Buffer::FromVector(values)).data()}};
  const auto has_deltas = [&](const FileOptions& options) {
    const auto footer =
        parquet::ReadMetaData(ArrowInput(Must(WriteBytes(FileFormat::kParquet, fields, batch, options))));
    return std::ranges::contains(footer->RowGroup(0)->ColumnChunk(0)->encodings(),
                                 parquet::Encoding::DELTA_BINARY_PACKED);
  };
  EXPECT_TRUE(has_deltas({}));
  EXPECT_FALSE(has_deltas({.dialect = Dialect::kIceberg}));
  EXPECT_TRUE(has_deltas({.dialect = Dialect::kIceberg, .parquet_deltas = true}));
}

TEST(Parquet, ImportedFilesAreReadAsIcebergTypes) {
  const Schema stored = SchemaOf("s BYTES, m TIMESTAMP(3), t TIME(3)");
  const auto table = ToTable(stored, RowsOf(stored, R"([["é", -1, 86399999]])"));
  const Schema wanted = IcebergSchemaOf("s STRING, m TIMESTAMP(6), t TIME(6)");
  // Some of these store timestamps as INT96.
  for (int seed = 0; seed < 20; ++seed) {
    RandomData random(seed);
    const auto reader = Must(OpenBytes(FileFormat::kParquet, WriteParquetWithArrow(*table, random)));
    ExpectSameRows(RowsOf(wanted, R"([["é", -1000, 86399999000]])"),
                   Must(ReadAll(*reader, Must(FindById(*reader, wanted, {})))));
  }
}

TEST(Parquet, TwoLevelListsAreFoundByMapping) {
  using parquet::Repetition;
  using parquet::schema::GroupNode;
  const auto integer = [](const char* name, Repetition::type repetition) {
    return parquet::schema::Int32(name, repetition);
  };
  const auto list = [](const char* name, const parquet::schema::NodePtr& repeated) {
    return GroupNode::Make(name, Repetition::OPTIONAL, {repeated}, parquet::LogicalType::List());
  };
  const auto root = GroupNode::Make(
      "root", Repetition::REQUIRED,
      {list("plain", integer("element", Repetition::REPEATED)),
       list("rows", GroupNode::Make("array", Repetition::REPEATED, {integer("x", Repetition::REQUIRED)}))});
  const auto out = Must(arrow::io::BufferOutputStream::Create());
  const auto writer = parquet::ParquetFileWriter::Open(out, std::static_pointer_cast<GroupNode>(root));
  parquet::RowGroupWriter* group = writer->AppendRowGroup();
  const std::array<int16_t, 4> definitions{2, 2, 1, 0};
  const std::array<int16_t, 4> repetitions{0, 1, 0, 0};
  const std::array<int32_t, 2> values{7, 8};
  for (int i = 0; i < 2; ++i) {
    static_cast<parquet::Int32Writer*>(group->NextColumn())
        ->WriteBatch(4, definitions.data(), repetitions.data(), values.data());
  }
  writer->Close();
  const auto reader = Must(OpenBytes(FileFormat::kParquet, Must(out->Finish())->ToString()));
  const Schema wanted = IcebergSchemaOf("a ARRAY<BIGINT>, b ARRAY<ROW<x INT>>");
  const std::vector<MappedField> mapping{{1, {"plain"}, {{2, {"element"}}}},
                                         {3, {"rows"}, {{4, {"element"}, {{5, {"x"}}}}}}};
  ExpectSameRows(RowsOf(wanted, "[[[7, 8], [[7], [8]]], [[], []], [null, null]]"),
                 Must(ReadAll(*reader, Must(FindById(*reader, wanted, mapping)))));
}

}  // namespace
}  // namespace limno
