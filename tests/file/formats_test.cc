// What every file format promises.
#include <algorithm>
#include <cmath>

#include <arrow/array.h>
#include <arrow/memory_pool.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include "file/field_ids.h"
#include "file/file_testing.h"

namespace limno {
namespace {

using testing::HasSubstr;

class Formats : public testing::TestWithParam<FileFormat> {
 protected:
  const FileFormat format_ = GetParam();
};

INSTANTIATE_TEST_SUITE_P(, Formats, testing::Values(FileFormat::kParquet, FileFormat::kOrc, FileFormat::kAvro),
                         testing::PrintToStringParamName());

void ExpectExactStats(const ColumnStats& stats, const Column& column, const DataType& type) {
  EXPECT_EQ(stats.null_count, column->GetNullCount());
  Value min;
  Value max;
  for (int64_t row = 0; row < column->length && !IsNested(type); ++row) {
    const Value value = ValueAt(*column, row);
    if (IsNull(value)) continue;
    if (IsNull(min) || Compare(value, min) < 0) min = value;
    if (Compare(value, max) > 0) max = value;
  }
  if (std::holds_alternative<double>(max) && std::isnan(std::get<double>(max))) min = max = {};
  EXPECT_TRUE(stats.min == min && stats.max == max) << ToString(type);
}

// Takes the field's entries out of `leaves`.
void ExpectExactLeaves(std::map<int32_t, LeafStats>& leaves, const std::shared_ptr<arrow::Array>& column,
                       const Field& field) {
  for (int i = 0; field.type.id == TypeId::kRow && i < column->num_fields(); ++i) {
    ExpectExactLeaves(leaves, Must(static_cast<const arrow::StructArray&>(*column).GetFlattenedField(i)),
                      field.type.children[i]);
  }
  if (IsNested(field.type)) return;
  ColumnStats expected{.null_count = column->null_count()};
  if (field.type.id == TypeId::kFloat || field.type.id == TypeId::kDouble) expected.nan_count = 0;
  for (int64_t row = 0; row < column->length(); ++row) {
    const Value value = ValueAt(*column->data(), row);
    if (Compare(value, double{NAN}) == 0) {
      ++*expected.nan_count;
    } else if (!IsNull(value)) {
      if (IsNull(expected.min) || Compare(value, expected.min) < 0) expected.min = value;
      if (Compare(value, expected.max) > 0) expected.max = value;
    }
  }
  const ColumnStats stats = leaves.at(field.id).values;
  leaves.erase(field.id);
  EXPECT_TRUE(Compare(stats.min, expected.min) == 0 && Compare(stats.max, expected.max) == 0) << ToString(field.type);
  EXPECT_EQ(stats.null_count, expected.null_count);
  EXPECT_EQ(stats.nan_count, expected.nan_count);
}

void ExpectRoundTrip(FileFormat format, RandomData& random, Fields fields, int64_t rows, int64_t block_bytes,
                     Dialect dialect = Dialect::kPaimon) {
  const Batch batch = random.Rows(fields, rows);
  const FileOptions options{.codec = random.Pick(WritableCodecs(format)),
                            .zstd_level = random.Pick({1, 3}),
                            .block_bytes = block_bytes,
                            .orc_legacy_instants = false,
                            .dialect = dialect};
  std::string bytes;
  const auto writer = Must(NewFileWriter(format, MemoryOutput(bytes), fields, options, TestContext()));
  for (RowRange range; range.end < rows;) {
    range = {range.end, std::min(range.end + random.Between(1, rows), rows)};
    Must(writer->Write(BatchSource(batch), range));
  }
  const WrittenFile written = Must(writer->Finish());
  EXPECT_EQ(written.bytes, std::ssize(bytes));
  for (size_t i = 0; i < fields.size(); ++i) ExpectExactStats(written.stats[i], batch.columns[i], fields[i].type);
  std::map<int32_t, LeafStats> leaves = written.leaves;
  for (size_t i = 0; i < fields.size() && dialect == Dialect::kIceberg; ++i) {
    ExpectExactLeaves(leaves, arrow::MakeArray(batch.columns[i]), fields[i]);
  }
  EXPECT_TRUE(leaves.empty());

  const auto reader = Must(OpenBytes(format, bytes, options));
  EXPECT_EQ(reader->row_count(), rows);
  EXPECT_EQ(written.block_offsets.size(), format == FileFormat::kAvro ? 0 : Must(reader->Blocks({}, {})).size());
  if (dialect == Dialect::kIceberg) ExpectSameRows(batch, Must(ReadAll(*reader, Must(FindById(*reader, fields, {})))));
  ExpectSameRows(batch, Must(ReadAll(*reader, fields)));
  for (int i = 0; i < 2; ++i) ExpectSelections(*reader, fields, batch, random);
}

TEST_P(Formats, ReadWhatTheyWrote) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const Schema fields = random.Columns(random.Between(1, 6), LimitsOf(format_));
    const int64_t rows = random.Between(0, random.Pick({2, 70, 1000}));
    ExpectRoundTrip(format_, random, fields, rows, random.Pick({1 << 10, 1 << 26}));
  }
}

TEST_P(Formats, ReadWhatTheyWroteForIceberg) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed, /*full_binaries=*/true);
    const bool large = seed % 60 == 0;
    const Schema fields = random.Columns(large ? 2 : random.Between(1, 6), {.depth = large ? 0 : 3, .iceberg = true});
    const int64_t rows = large ? 40'000 : random.Between(0, random.Pick({2, 70, 1000}));
    ExpectRoundTrip(format_, random, fields, rows, random.Pick({large ? 1 << 17 : 1 << 10, 1 << 26}),
                    Dialect::kIceberg);
  }
}

TEST_P(Formats, ReadWhatTheyWroteOverManyPages) {
  for (int seed = 0; seed < 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    TypeLimits limits = LimitsOf(format_);
    limits.depth = 1;
    const Schema fields = random.Columns(2, limits);
    const int64_t rows = random.Between(30'000, 80'000);
    ExpectRoundTrip(format_, random, fields, rows, random.Pick({1 << 17, 1 << 26, 1 << 26}));
  }
}

// Batches are sized by it, and one of too many large rows fits neither in memory nor in a column.
TEST_P(Formats, KnowHowLargeRepeatedRowsAre) {
  std::string zeros = "[0";
  for (int i = 1; i < 5000; ++i) zeros += ",0";
  const std::string text = '"' + std::string(5000, 'x') + '"';
  for (const auto& [type, value] : {std::pair("STRING", text), {"BYTES", text}, {"ARRAY<INT>", zeros + "]"}}) {
    const Schema fields = SchemaOf(std::format("v {}", type));
    std::string rows = "[[" + value + "]";
    for (int i = 1; i < 100; ++i) rows += ",[" + value + "]";
    const std::string bytes = Must(WriteBytes(format_, fields, RowsOf(fields, rows + "]")));
    EXPECT_GE(Must(OpenBytes(format_, bytes))->row_bytes(), 5000) << type;
  }
}

TEST_P(Formats, MatchFieldsByNameAndFillMissingOnesWithNull) {
  const Schema stored = SchemaOf("a INT, r ROW<x INT, y STRING>, l ARRAY<ROW<p INT, q INT>>, s ROW<old INT>");
  const std::string bytes = Must(
      WriteBytes(format_, stored, RowsOf(stored, R"([[1, [2, "b"], [[3, 4], null], [5]], [6, null, null, null]])")));
  const Schema wanted =
      SchemaOf("l ARRAY<ROW<n DATE, q INT>>, m MAP<INT, INT>, r ROW<y STRING, z ARRAY<INT>>, s ROW<young INT>, a INT");
  ExpectSameRows(RowsOf(wanted, R"([[[[null, 4], null], null, ["b", null], [null], 1], [null, null, null, null, 6]])"),
                 Must(ReadBytes(format_, bytes, wanted)));
  const auto reader = Must(OpenBytes(format_, bytes));
  EXPECT_TRUE(reader->HasColumn("r"));
  EXPECT_FALSE(reader->HasColumn("x"));
}

TEST_P(Formats, KeepTimestampsOfEveryAge) {
  const Schema fields = SchemaOf("a TIMESTAMP(3), b TIMESTAMP(6) WITH LOCAL TIME ZONE, d DATE");
  const Batch batch = RowsOf(fields, R"([["0001-01-01 00:00:00.001", "1500-02-28 12:00:00.000001Z", -719162],
                                         ["1969-12-31 23:59:58.999", "1969-12-31 23:59:59.000999Z", -1],
                                         ["1969-12-31 23:59:59.001", "1969-12-31 23:59:59.999999Z", 0],
                                         ["9999-12-31 23:59:59.999", "9999-12-31 23:59:59.999999Z", 2932896]])");
  ExpectSameRows(batch, Must(ReadBytes(format_, Must(WriteBytes(format_, fields, batch)), fields)));
}

TEST_P(Formats, RefuseAColumnOfAnotherType) {
  const Schema stored = SchemaOf("name STRING, price DECIMAL(5, 2), list ARRAY<INT>");
  const std::string bytes = Must(WriteBytes(format_, stored, RowsOf(stored, R"([["a", "1.00", [1]]])")));
  for (const char* sql : {"name INT", "name ARRAY<INT>", "price DECIMAL(5, 3)", "price STRING", "list INT",
                          "list MAP<INT, INT>", "list ROW<x INT>"}) {
    // Avro's decimals are bytes.
    if (format_ == FileFormat::kAvro && sql == std::string_view("price STRING")) continue;
    const Schema wanted = SchemaOf(sql);
    EXPECT_THAT(ErrorText(ReadBytes(format_, bytes, wanted)),
                testing::AllOf(HasSubstr(wanted[0].name), HasSubstr(kTestPath)))
        << sql;
  }
}

TEST_P(Formats, RefuseANullWhereThereMayBeNone) {
  const Batch batch = RowsOf(SchemaOf("id INT"), "[[1], [null]]");
  EXPECT_THAT(ErrorText(WriteBytes(format_, SchemaOf("id INT NOT NULL"), batch)), HasSubstr("NOT NULL"));
}

TEST_P(Formats, RefuseAnUnknownCodecByName) {
  EXPECT_THAT(ErrorText(CheckWritable(format_, SchemaOf("id INT"), {.codec = "xz"})), HasSubstr("\"xz\""));
}

TEST_P(Formats, EstimateTheSizeOfAnUnfinishedFile) {
  const Schema fields = SchemaOf("id BIGINT NOT NULL");
  RandomData random(1);
  std::vector<int64_t> values(1'000'000);
  for (int64_t& value : values) value = random.Between(0, 1LL << 40);
  const Column column = arrow::Int64Array(std::ssize(values), arrow::Buffer::FromVector(values)).data();
  for (const int64_t block_bytes : {1 << 19, 1 << 26}) {
    std::string bytes;
    const auto writer =
        Must(NewFileWriter(format_, MemoryOutput(bytes), fields, {.block_bytes = block_bytes}, TestContext()));
    Must(writer->Write(BatchSource({column->length, {column}}), {0, column->length}));
    const auto estimate = static_cast<double>(writer->bytes());
    EXPECT_NEAR(estimate / Must(writer->Finish()).bytes, 1, 0.4);
  }
}

class Damage : public Formats {
 protected:
  const Schema fields_ = SchemaOf(
      "i INT NOT NULL, b BOOLEAN, n BIGINT, d DOUBLE, t TIMESTAMP(6), s BYTES, k BYTES, c DECIMAL(38, 0), "
      "l ARRAY<BYTES>, m MAP<INT, ROW<x INT, y ARRAY<FLOAT>>>");
  RandomData random_{7};
  const Batch batch_ = random_.Rows(fields_, 90);
};

INSTANTIATE_TEST_SUITE_P(, Damage, testing::Values(FileFormat::kParquet, FileFormat::kOrc, FileFormat::kAvro),
                         testing::PrintToStringParamName());

TEST_P(Damage, AFileThatWasCutShortIsRefused) {
  const std::string bytes = Must(WriteBytes(format_, fields_, batch_));
  for (size_t size = 0; size < bytes.size(); size += size < 20 || size + 40 > bytes.size() ? 1 : 13) {
    const auto read = ReadBytes(format_, bytes.substr(0, size), fields_);
    // An Avro header is a whole file of no rows.
    if (format_ == FileFormat::kAvro && read.ok() && read->empty()) continue;
    ASSERT_THAT(ErrorText(read), HasSubstr(kTestPath)) << size;
    ASSERT_EQ(read.error().kind, ErrorKind::kCorrupt) << read.error().message;
  }
}

// Damage that leaves the structure whole yields other values, as most codecs have no checksum.
TEST_P(Damage, ChangedBytesGiveAnErrorOrWellFormedColumns) {
  const Predicate filter = Must(Bind(Must(ParseFilter("n > 0 OR s IS NULL OR c = 1 OR d < 0")), fields_));
  int refused = 0;
  for (const std::string& codec : WritableCodecs(format_)) {
    const std::string whole = Must(WriteBytes(format_, fields_, batch_, {.codec = codec}));
    for (int trial = 0; trial < (codec == "none" ? 3000 : 250); ++trial) {
      std::string bytes = whole;
      const int64_t place = random_.Between(0, std::ssize(bytes) - 1);
      const int64_t length = std::min(random_.Pick<int64_t>({1, 1, 2, 4, 9}), std::ssize(bytes) - place);
      const int64_t byte =
          random_.Pick<int64_t>({0, 0xff, bytes[place] ^ 1, bytes[place] ^ 0x80, random_.Between(0, 255)});
      bytes.replace(place, length, length, static_cast<char>(byte));
      const auto read = [&]() -> Result<std::vector<Batch>> {
        const auto reader = LIMNO_TRY(OpenBytes(format_, bytes));
        LIMNO_TRY(reader->Blocks(filter, fields_));
        return ReadAll(*reader, fields_);
      }();
      SCOPED_TRACE(std::format("{}: {} bytes of {} at {}", codec, length, byte, place));
      if (!read.ok()) {
        ++refused;
        ASSERT_THAT(read.error().message, HasSubstr(kTestPath));
        ASSERT_THAT(read.error().kind, testing::AnyOf(ErrorKind::kCorrupt, ErrorKind::kUnsupported))
            << read.error().message;
        continue;
      }
      for (const Batch& batch : *read) {
        for (const Column& column : batch.columns) {
          ASSERT_EQ(column->length, batch.rows);
          ASSERT_THAT(arrow::MakeArray(column)->ValidateFull().ToString(),
                      testing::AnyOf("OK", HasSubstr("precision")));
        }
      }
    }
  }
  EXPECT_GT(refused, 400);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  EXPECT_LT(usage.ru_maxrss * 1024, 600 << 20);
  EXPECT_LT(arrow::default_memory_pool()->max_memory(), 600 << 20);
}

TEST_P(Damage, AFailingDiskIsNotTakenForDamage) {
  const Schema fields = SchemaOf("text STRING NOT NULL");
  const Column column = Must(Repeat(std::string(300, 'x'), fields[0].type, 10'000, TestContext()));
  const Batch batch{column->length, {column}};
  const std::string whole = Must(WriteBytes(format_, fields, batch, {.codec = "none"}));
  const auto input = std::make_shared<MemoryInput>(whole);
  const auto reader = Must(OpenFileReader(format_, input, kTestPath, {}, TestContext()));
  input->failing = true;
  const auto read = ReadAll(*reader, fields);
  ASSERT_THAT(ErrorText(read), HasSubstr("the disk is gone"));
  EXPECT_EQ(read.error().kind, ErrorKind::kIo);

  for (const size_t room : {size_t{0}, whole.size() / 2, whole.size() - 1}) {
    std::string bytes;
    const auto written = [&]() -> Result<WrittenFile> {
      const auto writer =
          LIMNO_TRY(NewFileWriter(format_, MemoryOutput(bytes, room), fields, {.codec = "none"}, TestContext()));
      LIMNO_TRY(writer->Write(BatchSource(batch), {0, batch.rows}));
      return writer->Finish();
    }();
    EXPECT_THAT(ErrorText(written), HasSubstr("the disk is full"));
  }
}

}  // namespace
}  // namespace limno
