#include "model/convert.h"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension/uuid.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>

#include "columns.h"
#include "model/public_layout.h"

namespace limno {
namespace {

using ArrowType = std::shared_ptr<arrow::DataType>;
using enum arrow::TimeUnit::type;

std::string NameRow(int64_t row) { return std::format("row {}", row + 1); }

Result<Column> Convert(const Column& column, std::string_view type) {
  return ConvertColumn(column, {.name = "c", .type = Type(type)}, NameRow, SharedContext());
}

void Converts(const Column& column, std::string_view type, std::string_view expected) {
  SCOPED_TRACE(std::format("{} to {}: {}", column->type->ToString(), type, expected));
  const Result<Column> converted = Convert(column, type);
  ASSERT_EQ(ErrorText(converted), "succeeded");
  EXPECT_TRUE(SameColumn(*converted, FromJson(type, expected)));
  EXPECT_TRUE(
      SameColumn(Must(Convert(column->Slice(1, column->length), type)), (*converted)->Slice(1, column->length)));
}

void Converts(const ArrowType& from, std::string_view json, std::string_view type, std::string_view expected) {
  Converts(FromJson(from, json), type, expected);
}

std::string Refusal(const ArrowType& from, std::string_view json, std::string_view type) {
  return ErrorText(Convert(FromJson(from, json), type));
}

/// What is wrong with a single value.
std::string Problem(const ArrowType& from, std::string_view value, std::string_view type) {
  constexpr std::string_view kPlace = "row 2, column \"c\": ";
  const std::string message = Refusal(from, std::format("[null, {}]", value), type);
  return message.starts_with(kPlace) ? message.substr(kPlace.size()) : "misplaced: " + message;
}

TEST(Convert, MatchingTypesShareTheirBuffers) {
  RandomData random(1);
  for (const char* type : {"BOOLEAN", "INT", "DOUBLE", "DECIMAL(9, 2)", "STRING", "VARCHAR(3)", "BYTES", "DATE",
                           "TIME(0)", "TIMESTAMP(4)", "TIMESTAMP_LTZ(9)"}) {
    const Column column = random.Values(Type(std::format("{} NOT NULL", type)), 50);
    EXPECT_EQ(Must(Convert(column, type))->buffers, column->buffers) << type;
  }
  const Column lists = FromJson("ARRAY<STRING>", R"([["a"], null, ["b", "c"]])");
  EXPECT_EQ(Must(Convert(lists, "ARRAY<STRING>"))->child_data[0]->buffers, lists->child_data[0]->buffers);
}

TEST(Convert, ColumnsOfEveryTypeKeepTheirValues) {
  RandomData random(2);
  for (int round = 0; round < 1000; ++round) {
    const DataType type = random.Type();
    const Column column = random.Values(type, random.Between(0, 20));
    ASSERT_TRUE(SameColumn(Must(Convert(column, ToString(type))), column)) << ToString(type);
  }
}

TEST(Convert, ValuesSurviveTheWayThroughText) {
  RandomData random(3);
  for (const char* type :
       {"BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(38, 0)", "DECIMAL(38, 38)",
        "DECIMAL(7, 3)", "DATE", "TIME(3)", "TIMESTAMP(0)", "TIMESTAMP(9)", "TIMESTAMP_LTZ(6)"}) {
    for (int round = 0; round < 20; ++round) {
      const Column column = random.Values(Type(type), 50);
      EXPECT_TRUE(SameColumn(Must(Convert(Must(Convert(column, "STRING")), type)), column)) << type;
    }
  }
}

TEST(Convert, ANumberIsRefusedOrComesBackUnchanged) {
  RandomData random(4);
  const std::vector<const char*> types{"TINYINT",         "INT",           "BIGINT", "DECIMAL(5, 2)",
                                       "DECIMAL(38, 10)", "DECIMAL(38, 0)"};
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const char* from = random.Pick(types);
    const char* to = random.OneIn(3) ? random.Pick({"FLOAT", "DOUBLE"}) : random.Pick(types);
    const Column column = random.Values(Type(from), 1);
    const Result<Column> converted = Convert(column, to);
    if (!converted.ok()) continue;
    ++accepted;
    ASSERT_TRUE(SameColumn(Must(Convert(*converted, from)), column)) << from << " through " << to;
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Convert, Text) {
  const ArrowType& text = arrow::utf8();
  Converts(text, R"(["1", " -2 ", "", "NULL", "\\N", null, "3.0", "1e3", "1,234,567"])", "INT",
           "[1, -2, null, null, null, null, 3, 1000, 1234567]");
  Converts(text, R"(["", "NULL", " a "])", "STRING", R"(["", "NULL", " a "])");
  Converts(text, R"(["yes", "F", "1"])", "BOOLEAN", "[true, false, true]");
  Converts(text, R"(["0.1", "-inf", "NaN", " "])", "DOUBLE", "[0.1, -Inf, NaN, null]");
  Converts(text, R"(["\\x4142", "plain"])", "BYTES", R"(["AB", "plain"])");
  Converts(text, R"(["1970-01-01 01:00+01:00", "1970-01-02"])", "TIMESTAMP_LTZ(3)", "[0, 86400000]");
  Converts(arrow::binary(), R"(["7", "8"])", "TINYINT", "[7, 8]");
  EXPECT_EQ(Problem(text, R"("12.345")", "DECIMAL(10, 2)"),
            R"("12.345" has 3 decimal places, but the column is DECIMAL(10, 2))");
  EXPECT_EQ(Problem(text, R"("N/A")", "INT"), R"("N/A" is not a number, but the column is INT)");
  EXPECT_EQ(Problem(text, R"("éééé")", "VARCHAR(3)"), R"("éééé" has 4 characters, but the column is VARCHAR(3))");
  EXPECT_EQ(Problem(arrow::binary(), R"("abc")", "BINARY(2)"), R"("abc" is too long, but the column is BINARY(2))");
  EXPECT_EQ(Refusal(text, R"(["1", ""])", "INT NOT NULL"),
            R"(row 2, column "c": the value is null, but the column is INT NOT NULL)");
}

TEST(Convert, StringsMustBeUtf8CellByCell) {
  const Column split = FromJson(arrow::utf8(), R"(["é", "a"])");
  split->buffers[1]->mutable_data_as<int32_t>()[1] = 1;
  EXPECT_EQ(
      ErrorText(Convert(split, "STRING")),
      R"(row 1, column "c": "\xc3" is not UTF-8, but the column is STRING; save the text as UTF-8, or use BYTES)");
}

TEST(Convert, Numbers) {
  Converts(arrow::uint8(), "[255, null]", "INT", "[255, null]");
  Converts(arrow::uint64(), "[1, 18446744073709551615]", "DECIMAL(21, 1)", R"(["1.0", "18446744073709551615.0"])");
  Converts(arrow::int64(), "[1, 0]", "BOOLEAN", "[true, false]");
  Converts(arrow::boolean(), "[true, false]", "SMALLINT", "[1, 0]");
  Converts(arrow::float16(), "[1.5, -2]", "DOUBLE", "[1.5, -2]");
  Converts(arrow::float64(), "[0.1, NaN, Inf]", "FLOAT", "[0.1, NaN, Inf]");
  Converts(arrow::float64(), "[3.0, -9223372036854775808.0]", "BIGINT", "[3, -9223372036854775808]");
  Converts(arrow::float64(), "[1e23, null]", "DECIMAL(30)", R"(["99999999999999991611392", null])");
  Converts(arrow::float32(), "[0.1, 19.99]", "DECIMAL(4, 2)", R"(["0.10", "19.99"])");
  Converts(arrow::decimal32(5, 2), R"(["1.50", "-0.10"])", "DOUBLE", "[1.5, -0.1]");
  Converts(arrow::decimal64(12, 3), R"(["1.500", null])", "DECIMAL(2, 1)", R"(["1.5", null])");
  Converts(arrow::decimal256(60, 2), R"(["7.00", "-1.00"])", "TINYINT", "[7, -1]");
  const Column hundreds = FromJson("DECIMAL(5)", R"(["12", null])");
  hundreds->type = arrow::decimal128(5, -2);
  Converts(hundreds, "INT", "[1200, null]");
  EXPECT_EQ(Problem(arrow::int32(), "128", "TINYINT"),
            R"("128" is out of range, but the column is TINYINT, from -128 to 127)");
  EXPECT_EQ(Problem(arrow::float64(), "2.5", "INT"), R"("2.5" has 1 decimal place, but the column is INT)");
  EXPECT_EQ(Problem(arrow::float64(), "NaN", "INT"), R"("NaN" is not a number, but the column is INT)");
  EXPECT_EQ(Problem(arrow::float64(), "1e300", "FLOAT"), R"("1e+300" is out of range, but the column is FLOAT)");
  EXPECT_EQ(Problem(arrow::float64(), "0.123456789012", "FLOAT"),
            R"("0.123456789012" has too many digits, but the column is FLOAT)");
  EXPECT_EQ(Problem(arrow::int64(), "9007199254740993", "DOUBLE"),
            R"("9007199254740993" has too many digits, but the column is DOUBLE)");
}

TEST(Convert, ADecimalMayBreakItsOwnPrecision) {
  const Column column = FromJson(arrow::decimal128(9, 1), R"(["1.0", "100.0"])");
  column->type = arrow::decimal128(3, 1);
  EXPECT_EQ(ErrorText(Convert(column, "DECIMAL(3, 1)")),
            R"x(row 2, column "c": "100.0" is out of range, but the column is DECIMAL(3, 1), from -99.9 to 99.9)x");
}

TEST(Convert, DatesAndTimes) {
  Converts(arrow::date64(), "[-86400000, null]", "DATE", "[-1, null]");
  Converts(arrow::date64(), "[-86400000, null]", "STRING", R"(["1969-12-31", null])");
  Converts(arrow::date32(), "[1, -1]", "TIMESTAMP(3)", "[86400000, -86400000]");
  Converts(arrow::time32(SECOND), "[1, 86399]", "TIME(0)", "[1000, 86399000]");
  Converts(arrow::time64(NANO), "[1000000, null]", "TIME(3)", "[1, null]");
  Converts(arrow::timestamp(SECOND), "[-1, 2]", "TIMESTAMP(9)", "[-1000000000, 2000000000]");
  Converts(arrow::timestamp(NANO, "UTC"), "[-1000, 0]", "TIMESTAMP(6)", "[-1, 0]");
  Converts(arrow::timestamp(MICRO, "Asia/Tokyo"), "[5, 6]", "TIMESTAMP_LTZ(6)", "[5, 6]");
  EXPECT_EQ(Problem(arrow::timestamp(MILLI), "-1", "TIMESTAMP(0)"),
            R"("1969-12-31T23:59:59.999" has a fraction of a second, but the column is TIMESTAMP(0))");
  Converts(arrow::time32(MILLI), "[1, 86399999]", "TIME(6)", "[1000, 86399999000]");
  Converts(arrow::utf8(), R"(["23:59:59.999999", null])", "TIME(6)", "[86399999999, null]");
  EXPECT_EQ(Problem(arrow::time64(NANO), "1", "TIME(9)"),
            R"("00:00:00.000000001" has more than 6 decimal places in its seconds, but the column is TIME(9))");
  EXPECT_EQ(Problem(arrow::time32(MILLI), "90000000", "TIME(3)"),
            R"("25:00:00" is out of range, but the column is TIME(3), from 00:00:00 to 23:59:59.999)");
  EXPECT_EQ(Problem(arrow::time32(MILLI), "-1500", "TIME(3)"),
            R"("-00:00:01.5" is out of range, but the column is TIME(3), from 00:00:00 to 23:59:59.999)");
  EXPECT_EQ(Problem(arrow::timestamp(SECOND), "1", "DATE"),
            R"("1970-01-01T00:00:01" has a time of day, but the column is DATE)");
  EXPECT_EQ(
      Problem(arrow::timestamp(SECOND, "Asia/Tokyo"), "0", "TIMESTAMP"),
      R"("1970-01-01T00:00:00Z" has a time zone, but the column is TIMESTAMP(6); drop the zone, or use TIMESTAMP WITH LOCAL TIME ZONE)");
  EXPECT_TRUE(Problem(arrow::date32(), "200000", "TIMESTAMP(9)").starts_with(R"("2517-08-01" is out of range)"));
}

TEST(Convert, Encodings) {
  constexpr std::string_view kWords = R"(["a", null, "longer than a view holds", ""])";
  for (const ArrowType& type : {arrow::large_utf8(), arrow::utf8_view(), arrow::large_binary(), arrow::binary_view()}) {
    Converts(type, kWords, "STRING", kWords);
    const auto coded =
        arrow::json::DictArrayFromJSONString(arrow::dictionary(arrow::uint8(), type), "[3, 1, null, 0]", kWords);
    Converts(Must(coded)->data(), "STRING", R"(["", null, null, "a"])");
  }
  Converts(arrow::null(), "[null, null]", "ARRAY<INT>", "[null, null]");
  Converts(arrow::float64(), "[null, null]", "DATE", "[null, null]");
  const Column ids = FromJson(arrow::fixed_size_binary(16), R"([null, "0123456789abcdef"])");
  ids->type = arrow::extension::uuid();
  Converts(ids, "BINARY(16)", R"([null, "0123456789abcdef"])");
  const auto runs = arrow::RunEndEncodedArray::Make(4, arrow::MakeArray(FromJson("INT", "[1, 3, 4]")),
                                                    arrow::MakeArray(FromJson("STRING", R"(["1", "2", null])")));
  Converts(Must(runs)->data(), "INT", "[1, 2, 2, null]");
  EXPECT_EQ(Refusal(arrow::int64(), "[1]", "DATE"),
            R"(column "c": the data has the Arrow type int64, but the column is DATE)");
  EXPECT_EQ(Refusal(arrow::duration(SECOND), "[1]", "INT"),
            R"(column "c": the data has the Arrow type duration[s], but the column is INT)");
}

TEST(Convert, Nested) {
  const ArrowType& item = arrow::uint8();
  for (const ArrowType& type : {arrow::list(item), arrow::large_list(item), arrow::list_view(item),
                                arrow::large_list_view(item), arrow::fixed_size_list(item, 2)}) {
    Converts(type, "[[1, 2], null, [3, 4]]", "ARRAY<INT NOT NULL>", "[[1, 2], null, [3, 4]]");
    EXPECT_EQ(Refusal(type, "[[1, 2], null, [null, 4]]", "ARRAY<INT NOT NULL>"),
              R"(row 3, column "c.element": the value is null, but the column is INT NOT NULL)");
  }
  const ArrowType pair = arrow::struct_({{"B", arrow::utf8()}, {"a", arrow::int64()}});
  Converts(pair, R"([["x", 1], null])", "ROW<a INT NOT NULL, n DATE, b STRING>", R"([[1, null, "x"], null])");
  Converts(arrow::list(pair), R"([[], [["x", 1]]])", "MAP<STRING, INT>", R"([[], [["x", 1]]])");
  EXPECT_EQ(Refusal(pair, R"([null, ["x", null]])", "ROW<a INT NOT NULL, b STRING>"),
            R"(row 2, column "c.a": the value is null, but the column is INT NOT NULL)");
  EXPECT_EQ(Refusal(arrow::list(pair), "[[], [[null, 1]]]", "MAP<STRING, INT>"),
            R"(row 2, column "c.key": the value is null, but the column is STRING NOT NULL)");
  EXPECT_EQ(Refusal(pair, R"([["x", 1]])", "ROW<b STRING>"),
            R"(column "c": there is no column "a"; did you mean "b"?)");
}

TEST(Convert, ValuesBeneathANullDoNotCount) {
  const auto hide_first = [](const Column& column) {
    column->buffers[0] = FromJson("INT", "[null, 1]")->buffers[0];
    column->null_count = 1;
    return column;
  };
  Converts(hide_first(FromJson("ROW<a STRING>", R"([["bad"], ["1"]])")), "ROW<a INT>", "[null, [1]]");
  Converts(hide_first(FromJson("ARRAY<STRING>", R"([["bad"], ["1"]])")), "ARRAY<INT>", "[null, [1]]");
  Converts(hide_first(FromJson("STRING", R"(["long", "a"])")), "CHAR(1)", R"([null, "a"])");
}

TEST(Convert, JsonText) {
  const ArrowType& text = arrow::utf8();
  Converts(text, R"(["[1, null , 12345678901234567890.5]", "", "[ ]", "null"])", "ARRAY<DECIMAL(21, 1)>",
           R"([["1.0", null, "12345678901234567890.5"], null, [], null])");
  Converts(text, R"(["{\"b\": [\"x\\\"]\\u00e9\", \"\"], \"a\": {\"1\": true}}", "{}"])",
           "ROW<a MAP<INT, BOOLEAN>, b ARRAY<STRING>>", R"([[[[1, true]], ["x\"]é", ""]], [null, null]])");
  for (const char* broken : {"[1", "[1,]", "[a]", "[1] x", "{}", "[1 2]", "['a']", "[,]", "7"}) {
    EXPECT_EQ(Problem(text, std::format("\"{}\"", broken), "ARRAY<STRING>"),
              std::format("\"{}\" is not JSON of that shape, but the column is ARRAY<STRING>", broken));
  }
  EXPECT_EQ(Problem(text, R"("{\"a\": 1, \"a\": 2}")", "ROW<a INT>"), R"("a" is given twice)");
  EXPECT_EQ(Refusal(text, R"(["[]", "[[1], [2.5]]"])", "ARRAY<ARRAY<INT>>"),
            R"(row 2, column "c.element.element": "2.5" has 1 decimal place, but the column is INT)");
}

TEST(Convert, UuidsComeFromBytesAndText) {
  constexpr std::string_view kIds = R"(["0123456789:;<=>?", null])";
  Converts(arrow::fixed_size_binary(16), kIds, "UUID", kIds);
  Converts(arrow::utf8(), R"([" 30313233-3435-3637-3839-3A3b3c3d3e3f", ""])", "UUID", kIds);
  Converts(arrow::utf8(), R"(["303132333435363738393a3b3c3d3e3f", null])", "UUID", kIds);
  for (const char* text : {R"("0123456789abcdef")", R"("30313233-3435-3637-3839+3a3b3c3d3e3f")",
                           R"("30313233-3435-3637-3839-3a3b3c3d3e3g")"}) {
    EXPECT_TRUE(Problem(arrow::utf8(), text, "UUID").contains("is not a UUID")) << text;
  }
  EXPECT_TRUE(Problem(arrow::binary(), R"("short")", "UUID").contains("is not a UUID"));
}

TEST(PublicLayout, UuidsAreArrowsAtEveryDepthAndComeBack) {
  const Schema fields = NumberedSchema("u UUID, l ARRAY<UUID>, m MAP<UUID, ROW<n INT, u UUID NOT NULL>>, i INT");
  const auto schema = ToPublicArrow(fields);
  EXPECT_EQ(schema->field(0)->type()->ToString(), "extension<arrow.uuid>");
  EXPECT_EQ(schema->field(1)->type()->ToString(), "list<element: extension<arrow.uuid>>");
  for (int seed = 0; seed < 100; ++seed) {
    const Batch batch = RandomData(seed).Rows(fields, 30);
    const auto shown =
        arrow::RecordBatch::Make(schema, batch.rows, Must(PublicLayout(batch, fields, SharedContext())).columns);
    ASSERT_EQ(shown->ValidateFull().ToString(), "OK");
    const Batch back = Must(EngineLayout({batch.rows, shown->column_data()}, fields, SharedContext()));
    for (size_t i = 0; i < fields.size(); ++i) EXPECT_TRUE(SameColumn(back.columns[i], batch.columns[i]));
  }
  EXPECT_EQ(ErrorText(PublicLayout({1, {FromJson("UUID", R"(["abc"])")}}, Fields(fields).first(1), SharedContext())),
            R"(column "u" is UUID, but a stored value has 3 bytes)");
}

TEST(ConvertBatch, FillsMissingFieldsWithTheirWriteDefaults) {
  constexpr std::string_view kRows = "ARRAY<ROW<a INT, b STRING NOT NULL DEFAULT 'it''s'>>";
  Converts(FromJson("ARRAY<ROW<a INT>>", "[[], [[1], null]]"), kRows, R"([[], [[1, "it's"], null]])");
  Converts(arrow::utf8(), R"(["[]", "[{\"a\": 1}, {\"b\": \"x\"}]"])", kRows, R"([[], [[1, "it's"], [null, "x"]]])");
  Schema fields = NumberedSchema("given INT DEFAULT 1, missing INT NOT NULL DEFAULT 2");
  fields[1].initial_default = "3";
  const auto given =
      arrow::RecordBatch::Make(ToArrow(Fields(fields).first(1)), 1, std::vector{FromJson("INT", "[null]")});
  const Batch batch = Must(ConvertBatch(*given, fields, NameRow, SharedContext()));
  EXPECT_TRUE(SameColumn(batch.columns[0], FromJson("INT", "[null]")));
  EXPECT_TRUE(SameColumn(batch.columns[1], FromJson("INT", "[2]")));
}

TEST(ConvertBatch, MatchesColumnsByName) {
  const auto convert = [](std::initializer_list<const char*> names) {
    arrow::FieldVector fields;
    std::vector<Column> columns;
    for (const char* name : names) {
      fields.push_back(arrow::field(name, arrow::int8()));
      columns.push_back(FromJson("TINYINT", std::format("[{}]", columns.size())));
    }
    return ConvertBatch(*arrow::RecordBatch::Make(arrow::schema(fields), 1, columns),
                        NumberedSchema("id INT NOT NULL, note STRING, total DOUBLE"), NameRow, SharedContext());
  };
  const Batch batch = Must(convert({"Total", "id"}));
  EXPECT_EQ(batch.rows, 1);
  EXPECT_TRUE(SameColumn(batch.columns.at(0), FromJson("INT", "[1]")));
  EXPECT_TRUE(SameColumn(batch.columns.at(1), FromJson("STRING", "[null]")));
  EXPECT_TRUE(SameColumn(batch.columns.at(2), FromJson("DOUBLE", "[0]")));
  EXPECT_EQ(ErrorText(convert({"total"})), R"(column "id" is missing, but it is INT NOT NULL)");
  EXPECT_EQ(ErrorText(convert({"id", "ID"})), R"(column "id" is given twice)");
  EXPECT_EQ(ErrorText(convert({"id", "totla"})), R"(there is no column "totla"; did you mean "total"?)");
}

}  // namespace
}  // namespace limno
