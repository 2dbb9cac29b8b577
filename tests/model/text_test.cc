#include "base/text.h"

#include <bit>
#include <chrono>
#include <cmath>

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "columns.h"
#include "model/convert.h"
#include "model/domain.h"
#include "model/infer.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

std::string Respelled(std::string_view type) {
  const Result<DataType> parsed = ParseType(type);
  return parsed.ok() ? ToString(*parsed) : parsed.error().message;
}

TEST(Types, HaveOneSpellingThatReadsBack) {
  for (const auto& [given, expected] : Pairs{
           {"integer not null", "INT NOT NULL"},
           {"double precision", "DOUBLE"},
           {"numeric", "DECIMAL(10, 0)"},
           {"varchar(2147483647)", "STRING"},
           {"character varying(5)", "VARCHAR(5)"},
           {"char", "CHAR(1)"},
           {"time", "TIME(0)"},
           {"timestamp(3) without time zone", "TIMESTAMP(3)"},
           {"timestamptz", "TIMESTAMP(6) WITH LOCAL TIME ZONE"},
           {"int not null[]", "ARRAY<INT NOT NULL>"},
           {"map<text,list<bool>>", "MAP<STRING, ARRAY<BOOLEAN>>"},
           {"multiset<date>", "MULTISET<DATE>"},
           {"struct<a:int, \"b`c\" bytea 'it''s'>", "ROW<`a` INT, `b``c` BYTES COMMENT 'it''s'>"},
       }) {
    EXPECT_EQ(Respelled(given), expected);
    EXPECT_EQ(Respelled(expected), expected);
  }
}

TEST(Types, ErrorsPointAtTheFault) {
  EXPECT_EQ(Respelled("BIGNIT"),
            R"(at character 1 of the type (BIGNIT): "BIGNIT" is not a type; did you mean "BIGINT"?)");
  EXPECT_EQ(Respelled("DECIMAL(5, 6)"), "at character 12 of the type (6)): expected a scale from 0 to 5");
  EXPECT_EQ(Respelled("ARRAY<INT"), R"(at the end of the type: expected ">")");
  EXPECT_EQ(Respelled("BLOB"), "the type BLOB is not supported");
  EXPECT_EQ(ErrorText(ParseSchema("a INT, a INT")), R"(at character 8 of the schema (a INT): "a" is named twice)");
  EXPECT_EQ(Respelled(Join(std::vector<std::string>(5000, "ARRAY<"), "")), "a type may nest 100 levels deep at most");
}

std::string Reread(std::string_view text, std::string_view type) {
  const Result<Value> value = ParseValue(text, Type(type));
  return value.ok() ? FormatValue(*value, Type(type)) : value.error().message;
}

TEST(ValueText, ReadsTheSpellingsThatMeanOneThing) {
  for (const auto& [text, expected] : Pairs{{"+.5", "0.50"},
                                            {"-12e-2", "-0.12"},
                                            {"1.2300", "1.23"},
                                            {"1,234.5", "1234.50"},
                                            {"1.234,5", "1234.50"},
                                            {"1 234", "1234.00"},
                                            {"1,5", "1.50"},
                                            {"0e999999999999", "0.00"}}) {
    EXPECT_EQ(Reread(text, "DECIMAL(8, 2)"), expected);
  }
  for (const char* text : {"2024-03-14", "2024/3/14", "20240314", "14.03.2024", "3/14/2024", "14/3/2024", "14-Mar-2024",
                           "March 14, 2024", "2024-03-14 00:00:00"}) {
    EXPECT_EQ(Reread(text, "DATE"), "2024-03-14");
  }
  for (const char* text : {"2024-03-01T14:30:00Z", "2024-03-01 2:30 PM", "2024-03-01 16:00:00.000+01:30",
                           "20240301T093000-05", "2024-03-01 14:30 UTC"}) {
    EXPECT_EQ(Reread(text, "TIMESTAMP_LTZ(0)"), "2024-03-01T14:30:00Z");
  }
}

TEST(ValueText, RefusesWhatItWouldHaveToGuessOrCut) {
  EXPECT_EQ(Reread("1,234", "INT"),
            R"("1,234" is ambiguous: the comma may set off thousands or decimals; drop it, or write a point)");
  EXPECT_EQ(Reread("3/4/2024", "DATE"),
            R"("3/4/2024" is ambiguous: the day or the month may come first; write dates as YYYY-MM-DD)");
  EXPECT_EQ(Reread("2023-02-29", "DATE"), R"("2023-02-29" is not a date such as 2024-03-01, but the column is DATE)");
  EXPECT_EQ(Reread("24:00", "TIME"), R"("24:00" is not a time such as 14:30:00, but the column is TIME(0))");
  EXPECT_EQ(Reread("1e-999", "DOUBLE"), R"("1e-999" is out of range, but the column is DOUBLE)");
  EXPECT_EQ(Reread("maybe", "BOOLEAN"), R"("maybe" is not true or false, but the column is BOOLEAN)");
  for (const char* text : {"", "-", ".", "1e", "0x10", "1.2.3", "--1", "1,23,4", "12abc"}) {
    for (const char* type : {"INT", "DOUBLE"}) {
      EXPECT_EQ(Reread(text, type), std::format("\"{}\" is not a number, but the column is {}", text, type));
    }
  }
}

TEST(ValueText, EveryFloatReadsBackBitForBit) {
  RandomData random(1);
  const DataType wide = Type("DOUBLE");
  const DataType narrow = Type("FLOAT");
  for (int round = 0; round < 20'000; ++round) {
    const int64_t bits = random.Between(INT64_MIN, INT64_MAX) >> (random.OneIn(10) ? random.Between(0, 63) : 0);
    for (const auto& [value, type] :
         {std::pair(Value(std::bit_cast<double>(bits)), wide),
          std::pair(Value(double{std::bit_cast<float>(static_cast<uint32_t>(bits))}), narrow)}) {
      const std::string text = FormatValue(value, type);
      ASSERT_TRUE(Compare(Must(ParseValue(text, type)), value) == 0) << text;
    }
  }
}

TEST(ValueText, TheEndsOfEveryRangeReadBack) {
  for (const char* sql : {"BIGINT", "DATE", "TIME(3)", "TIMESTAMP(3)", "TIMESTAMP(6)", "TIMESTAMP_LTZ(9)"}) {
    const DataType type = Type(sql);
    for (const Int128 end : {Domain(type).min, Domain(type).max}) {
      const Value value = static_cast<int64_t>(end);
      EXPECT_TRUE(Must(ParseValue(FormatValue(value, type), type)) == value) << FormatValue(value, type);
    }
  }
}

TEST(ValueText, TimestampsAgreeWithTheStandardLibrary) {
  RandomData random(2);
  const DataType type = Type("TIMESTAMP(9)");
  for (int round = 0; round < 5000; ++round) {
    const int64_t nanos = random.Between(INT64_MIN / 2, INT64_MAX / 2);
    const std::string text =
        std::format("{:%F %T}", std::chrono::sys_time<std::chrono::nanoseconds>(std::chrono::nanoseconds(nanos)));
    ASSERT_EQ(JavaText(nanos, type), text);
    ASSERT_EQ(std::get<int64_t>(Must(ParseValue(text, type))), nanos);
  }
}

TEST(TypeGuesser, ChoosesATypeThatLosesNothing) {
  for (const auto& [cells, expected] : Pairs{
           {R"("1", "-9223372036854775808", "", null, "NULL")", "BIGINT"},
           {R"("1", "2.5", "1e-7", "NaN", "-Infinity")", "DOUBLE"},
           {R"("0.30000000000000004", "0.10000000000000001", "0e0")", "DOUBLE"},
           {R"("0.12345678901234567890")", "STRING"},
           {R"("9007199254740993", "0.5")", "STRING"},
           {R"("9223372036854775808")", "STRING"},
           {R"("12e3456")", "STRING"},
           {R"("10115", "01067")", "STRING"},
           {R"("+4930123")", "STRING"},
           {R"("1,234,567")", "STRING"},
           {R"("TRUE", "false")", "BOOLEAN"},
           {R"("true", "1")", "STRING"},
           {R"("y", "n")", "STRING"},
           {R"("2024-03-01", "2024/3/2")", "DATE"},
           {R"("1.3.2024", "1 Mar 2024", "March 1, 2024")", "DATE"},
           {R"("2024-02-30")", "STRING"},
           {R"("3/14/2024")", "STRING"},
           {R"("2024-03-01", "2024-03-01 14:30")", "TIMESTAMP(6)"},
           {R"("2024-03-01 14:30:00.123456789")", "TIMESTAMP(9)"},
           {R"("2024-03-01 14:30:00.123456789", "9999-12-31")", "STRING"},
           {R"("2024-03-01T14:30:00Z", "2024-03-01T14:30:00+01:00")", "TIMESTAMP(6) WITH LOCAL TIME ZONE"},
           {R"("2024-03-01T14:30:00Z", "2024-03-01T14:30:00")", "STRING"},
           {R"("", null)", "STRING"},
       }) {
    const Column text = FromJson("STRING", std::format("[{}]", cells));
    TypeGuesser whole;
    whole.Add(*text);
    EXPECT_EQ(ToString(whole.type()), expected) << cells;
    TypeGuesser merged;
    for (int64_t row = 0; row < text->length; ++row) {
      TypeGuesser part;
      part.Add(*text->Slice(row, 1));
      merged.Add(part);
    }
    EXPECT_EQ(ToString(merged.type()), expected) << cells;
    EXPECT_EQ(ErrorText(ConvertColumn(
                  text, {.type = whole.type()}, [](int64_t) { return ""; }, SharedContext())),
              "succeeded");
  }
}

TEST(Defaults, AreParsedCheckedAndSpelledOneWay) {
  const auto parsed = [](std::string_view sql) {
    const Result<Schema> schema = ParseSchema(std::format("c {}", sql));
    if (!schema.ok()) return schema.error().message;
    EXPECT_EQ(schema->at(0).initial_default, schema->at(0).write_default);
    return schema->at(0).write_default.value_or("none");
  };
  EXPECT_EQ(parsed("DECIMAL(4, 2) NOT NULL DEFAULT -1.5 COMMENT 'net'"), "-1.50");
  EXPECT_EQ(parsed("BOOLEAN DEFAULT TRUE NOT NULL"), "true");
  EXPECT_EQ(parsed("TIME(6) DEFAULT TIME '1:02:03.000004'"), "01:02:03.000004");
  EXPECT_EQ(parsed("BYTES DEFAULT X'00FF'"), "\\x00ff");
  EXPECT_EQ(parsed("UUID DEFAULT 'F79C3E09677C4BBDA4793F349CB785E7'"), "f79c3e09-677c-4bbd-a479-3f349cb785e7");
  EXPECT_EQ(parsed("STRING DEFAULT NULL"), "none");
  EXPECT_TRUE(parsed("INT DEFAULT 1.5").contains("has 1 decimal place"));
  EXPECT_TRUE(parsed("INT NOT NULL DEFAULT NULL").contains("cannot default to null"));
  EXPECT_EQ(ToString(Type("ROW<a STRING DEFAULT 'it''s'>")), "ROW<`a` STRING DEFAULT 'it''s'>");
}

}  // namespace
}  // namespace limno
