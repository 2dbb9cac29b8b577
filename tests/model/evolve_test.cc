#include "model/evolve.h"

#include <arrow/array/data.h>

#include "columns.h"
#include "model/value_text.h"

namespace limno {
namespace {

std::string Cast(std::string_view from, std::string_view value, std::string_view to) {
  const Column stored = Must(Repeat(Must(ParseValue(value, Type(from))), Type(from), 2, SharedContext()));
  const Result<Column> cast = Evolve(stored->Slice(1, 1), Type(from), Type(to), SharedContext());
  return cast.ok() ? FormatValue(ValueAt(**cast, 0), Type(to)) : cast.error().message;
}

TEST(Evolve, GivesWhatJavaGives) {
  const std::vector<std::array<std::string_view, 4>> cases{
      {"INT", "383", "TINYINT", "127"},
      {"INT", "-7", "BIGINT", "-7"},
      {"BIGINT", "9007199254740993", "DOUBLE", "9007199254740992.0"},
      {"BIGINT", "4294967296", "BOOLEAN", "true"},
      {"INT", "1000", "DECIMAL(4, 2)", "NULL"},
      {"BOOLEAN", "true", "DECIMAL(4, 2)", "1.00"},
      {"BOOLEAN", "true", "CHAR(6)", "true  "},
      {"DOUBLE", "-2.9", "INT", "-2"},
      {"DOUBLE", "1e30", "INT", "2147483647"},
      {"DOUBLE", "1e30", "SMALLINT", "-1"},
      {"DOUBLE", "-Infinity", "BIGINT", "-9223372036854775808"},
      {"DOUBLE", "NaN", "BIGINT", "0"},
      {"DOUBLE", "1e300", "FLOAT", "Infinity"},
      {"DOUBLE", "2.675", "DECIMAL(4, 2)", "2.68"},
      {"DOUBLE", "1e7", "STRING", "1.0E7"},
      {"FLOAT", "0.1", "DOUBLE", "0.10000000149011612"},
      {"FLOAT", "0.1", "DECIMAL(12, 10)", "0.1000000015"},
      {"DECIMAL(5, 3)", "-1.005", "DECIMAL(5, 2)", "-1.01"},
      {"DECIMAL(5, 2)", "999.99", "DECIMAL(4, 1)", "NULL"},
      {"DECIMAL(5, 2)", "-300.99", "TINYINT", "-44"},
      {"DECIMAL(30, 2)", "0.10", "DOUBLE", "0.1"},
      {"DECIMAL(5, 2)", "-0.50", "VARCHAR(4)", "-0.5"},
      {"STRING", "-12.9", "INT", "-12"},
      {"STRING", "1.255", "DECIMAL(3, 2)", "1.26"},
      {"STRING", "1e999", "DOUBLE", "Infinity"},
      {"STRING", "Yes", "BOOLEAN", "true"},
      {"STRING", "éèa", "VARCHAR(2)", "éè"},
      {"STRING", "é", "CHAR(3)", "é  "},
      {"STRING", "é", "BINARY(3)", "\\xc3a900"},
      {"STRING", "2024-3-1 10:00:00", "DATE", "2024-03-01"},
      {"STRING", "-1", "DATE", "1969-12-31"},
      {"STRING", "10:20:30.1235", "TIME(0)", "10:20:30.124"},
      {"STRING", "1969-12-31 23:59:59.99", "TIMESTAMP(1)", "1969-12-31T23:59:59.9"},
      {"STRING", "61", "TIMESTAMP(0)", "1970-01-01T00:01:01"},
      {"BYTES", "abc", "VARBINARY(2)", "\\x6162"},
      {"BYTES", "abc", "VARCHAR(2)", "abc"},
      {"INT", "-1", "TIMESTAMP_LTZ(6)", "1969-12-31T23:59:59Z"},
      {"DATE", "1969-12-31", "TIMESTAMP(9)", "1969-12-31T00:00:00"},
      {"DATE", "0001-02-03", "STRING", "0001-02-03"},
      {"DATE", "2024-03-01", "VARCHAR(7)", "2024-03"},
      {"TIME(3)", "01:02:03.5", "STRING", "01:02:03.5"},
      {"TIME(3)", "01:02:03.5", "TIMESTAMP(0)", "1970-01-01T01:02:03.5"},
      {"TIMESTAMP(6)", "1969-12-31 23:59:58.5", "BIGINT", "-2"},
      {"TIMESTAMP(6)", "1969-12-31 23:59:58.5", "DATE", "1969-12-31"},
      {"TIMESTAMP(6)", "1969-12-31 23:59:58.5005", "TIME(3)", "23:59:58.5"},
      {"TIMESTAMP(6)", "1969-12-31 23:59:58.5", "TIMESTAMP(0)", "1969-12-31T23:59:58"},
      {"TIMESTAMP(9)", "1969-12-31 23:59:58.123456789", "TIMESTAMP_LTZ(4)", "1969-12-31T23:59:58.1234Z"},
      {"TIMESTAMP(6)", "2024-03-01 14:30:00.1", "STRING", "2024-03-01 14:30:00.100000"},
  };
  for (const auto& [from, value, to, expected] : cases)
    EXPECT_EQ(Cast(from, value, to), expected) << from << " " << value << " to " << to;
}

TEST(Evolve, NamesWhatItCannotCast) {
  EXPECT_EQ(Cast("DATE", "2024-03-01", "INT"), "values stored as DATE cannot be read as INT");
  EXPECT_EQ(Cast("STRING", "[]", "ARRAY<INT>"), "values stored as STRING cannot be read as ARRAY<INT>");
  EXPECT_EQ(
      Cast("STRING", "x", "INT"),
      R"(a value stored as STRING does not fit the column's new type: "x" is not a number, but the column is INT)");
  EXPECT_TRUE(Cast("STRING", "1e-3", "INT").contains(R"("1e-3" is not a number)"));
  EXPECT_TRUE(Cast("STRING", "128", "TINYINT").contains(R"("128" is out of range)"));
  EXPECT_TRUE(Cast("DATE", "9999-12-31", "TIMESTAMP(9)").contains(R"("9999-12-31" is out of range)"));
  EXPECT_TRUE(Cast("BYTES", "\\xff", "STRING").contains(R"("\xff" is not UTF-8)"));
}

DataType Row(std::string_view sql, std::initializer_list<int32_t> ids) {
  DataType row = Type(sql);
  for (size_t i = 0; const int32_t id : ids) row.children[i++].id = id;
  return row;
}

TEST(Evolve, MatchesNestedFieldsById) {
  const DataType before = Row("ROW<a STRING NOT NULL, b INT, c INT>", {1, 2, 3});
  const DataType after = Row("ROW<c BIGINT, b INT, x INT NOT NULL>", {3, 4, 1});
  const auto check = [&](std::string_view outer, std::string_view stored, std::string_view expected) {
    DataType from = Type(outer);
    DataType to = from;
    from.children.back().type = before;
    to.children.back().type = after;
    const Column column = FromJson(ToArrow(from), stored)->Slice(1, 3);
    EXPECT_TRUE(SameColumn(Must(Evolve(column, from, to, SharedContext())), FromJson(ToArrow(to), expected))) << outer;
  };
  check("ROW<inner INT>", R"([[["bad", 0, 0]], [["1", 2, 3]], [null], null])", "[[[3, null, 1]], [null], null]");
  check("ARRAY<INT>", R"([[["bad", 0, 0]], [null, ["1", 2, 3]], [], null])", "[[null, [3, null, 1]], [], null]");
  check("MAP<INT, INT>", R"([[[0, ["bad", 0, 0]]], [[7, ["1", 2, 3]], [8, null]], [], null])",
        "[[[7, [3, null, 1]], [8, null]], [], null]");
}

TEST(Evolve, FillsNewFieldsWithTheirInitialDefaults) {
  const DataType before = Row("ROW<a INT>", {1});
  DataType after = Row("ROW<a INT, b DATE DEFAULT '1970-01-03'>", {1, 2});
  after.children[1].write_default = "1999-01-01";
  EXPECT_TRUE(SameColumn(Must(Evolve(FromJson(ToArrow(before), "[[1], null]"), before, after, SharedContext())),
                         FromJson(ToArrow(after), "[[1, 2], null]")));
}

TEST(Evolve, ChangesMapKeysOnlyIfTheyStayDistinct) {
  const Column stored = FromJson("MAP<INT, INT>", "[[[1, 2], [257, 3]], null]");
  const auto evolve = [&](const char* to) { return Evolve(stored, Type("MAP<INT, INT>"), Type(to), SharedContext()); };
  EXPECT_TRUE(SameColumn(Must(evolve("MAP<BIGINT, INT>")), FromJson("MAP<BIGINT, INT>", "[[[1, 2], [257, 3]], null]")));
  EXPECT_TRUE(ErrorText(evolve("MAP<TINYINT, INT>")).contains("cannot be read as"));
}

TEST(SameValues, HeedsIdsOnlyInRows) {
  EXPECT_TRUE(SameValues(Row("MAP<INT, INT>", {1, 2}), Type("MAP<INT, INT>")));
  EXPECT_FALSE(SameValues(Row("ROW<a INT>", {1}), Row("ROW<a INT>", {2})));
}

TEST(Evolve, PrintsNestedValuesAsJavaDoes) {
  constexpr std::string_view kType = "ROW<a ARRAY<DOUBLE>, m MAP<STRING, INT>>";
  const Column stored = FromJson(kType, R"([null, [[1, null], [["k", 1], ["l", null]]], [[], null]])");
  EXPECT_TRUE(SameColumn(Must(Evolve(stored, Type(kType), Type("STRING"), SharedContext())),
                         FromJson("STRING", R"([null, "{[1.0, null], {k -> 1, l -> null}}", "{[], null}"])")));
}

}  // namespace
}  // namespace limno
