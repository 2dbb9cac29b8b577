#include "base/text.h"
#include "columns.h"
#include "model/predicate.h"
#include "model/value_text.h"

namespace limno {
namespace {

class Filter : public testing::Test {
 protected:
  /// The positions of the kept rows as digits, or the error.
  std::string Kept(const Result<Expression>& filter) const {
    if (!filter.ok()) return filter.error().message;
    const Result<Predicate> predicate = Bind(*filter, schema_);
    if (!predicate.ok()) return predicate.error().message;
    std::string kept;
    for (const uint32_t row : Must(Evaluate(*predicate, schema_, batch_, SharedContext()))) kept += std::to_string(row);
    return kept;
  }
  std::string Kept(const char* sql) const { return Kept(ParseFilter(sql)); }
  Predicate Bound(const char* sql) const { return Must(Bind(Must(ParseFilter(sql)), schema_)); }

  const Schema schema_ =
      NumberedSchema("id INT, name STRING, paid BOOLEAN, day DATE, \"unit price\" FLOAT, raw BYTES, tags INT[]");
  const Batch batch_{4,
                     {FromJson("INT", "[1, 2, 3, null]"), FromJson("STRING", R"(["it's", "50%", null, "é"])"),
                      FromJson("BOOLEAN", "[true, false, null, true]"), FromJson("DATE", "[0, 1, 2, null]"),
                      FromJson("FLOAT", "[0.1, -0.0, NaN, null]"), FromJson("BYTES", R"(["A", "", null, "B"])"),
                      FromJson("INT[]", "[[], null, [1], null]")}};
};

TEST_F(Filter, FollowsSql) {
  for (const auto& [sql, kept] : std::vector<std::pair<const char*, const char*>>{
           {"id = 1 or id = 2 and not paid", "01"},
           {"(id = 1 or id = 2) and not paid", "1"},
           {"2 <= ID", "12"},
           {"id not between 2 and 2.5", "02"},
           {"id not in (1, null)", ""},
           {"id not in ()", "0123"},
           {"id < 1e30", "012"},
           {"id = '2'", "1"},
           {"1 = 1 and paid is not true", "12"},
           {"name = 'it''s'", "0"},
           {"name like '_'", "3"},
           {"name like '%!%' escape '!'", "1"},
           {"day > DATE '1970-01-01'", "12"},
           {"day < '1970-01-02 00:00:01'", "01"},
           {"\"unit price\" = 0.1", "0"},
           {"`unit price` = 0", "1"},
           {"`unit price` > 'Infinity'", "2"},
           {"raw = X'41' or raw = '\\x42'", "03"},
           {"tags is null", "13"},
       }) {
    EXPECT_EQ(Kept(sql), kept) << sql;
  }
}

TEST_F(Filter, CanBeBuiltInCode) {
  EXPECT_EQ(Kept(Expression{}), "0123");
  EXPECT_EQ(Kept(Col("day") >= Date(1970, 1, 2) && Col("id").In({1, 2})), "1");
  EXPECT_EQ(Kept(Col("name").Like("5%") || !Col("id").Between(1, 2)), "12");
  EXPECT_EQ(Kept(Col("unit price") == 0.1F), "0");
  EXPECT_EQ(Kept(Col("id") != nullptr), "");
}

TEST_F(Filter, ErrorsNameTheFault) {
  EXPECT_EQ(Kept("nmae = 'a'"), R"(there is no column "nmae"; did you mean "name"?)");
  EXPECT_EQ(Kept("id = 'x'"), R"(filter on column "id": "x" is not a number, but the column is INT)");
  EXPECT_EQ(Kept("id like '1%'"), R"(filter on column "id": it is INT, but LIKE is for text)");
  EXPECT_EQ(Kept("tags = 1"), R"(filter on column "tags": it is ARRAY<INT>, so it can only be tested with IS NULL)");
  EXPECT_EQ(Kept("name = bob"),
            "at character 8 of the filter (bob): expected a value, but this names a column; text takes single quotes, "
            "as in 'bob'");
  EXPECT_EQ(Kept("day = 2024-03-01"),
            "at character 7 of the filter (2024-03-01): expected one number; dates, times and text take single quotes, "
            "and there is no arithmetic");
  EXPECT_EQ(Kept("name = 'a"), "at character 8 of the filter ('a): this ' is never closed; inside quotes, write ''");
  EXPECT_EQ(Kept("id = 1 and"), "at the end of the filter: expected a column");
}

TEST_F(Filter, MayBeLongButNotDeep) {
  std::vector<std::string> terms(20'000);
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = std::format("id = {}", i + 2);
  EXPECT_EQ(Kept(Join(terms, " OR ").c_str()), "12");
  const auto nested = [](size_t depth) { return std::string(depth, '(') + "id = 1" + std::string(depth, ')'); };
  EXPECT_EQ(Kept(nested(100).c_str()), "0");
  EXPECT_EQ(Kept(nested(101).c_str()), "a filter may nest 100 levels deep at most");
}

TEST_F(Filter, ACountOfNansSharpensTheBoundsOfFloats) {
  const auto match = [&](const char* test, const ColumnStats& stats) {
    return MatchStats(Bound(std::format("\"unit price\" {}", test).c_str()), 10, [&](int32_t) { return stats; });
  };
  EXPECT_EQ(match("> 5", {1.0, 2.0, 0}), Match::kSome);
  EXPECT_EQ(match("> 5", {1.0, 2.0, 0, 1}), Match::kSome);
  EXPECT_EQ(match("> 5", {1.0, 2.0, 0, 0}), Match::kNone);
  EXPECT_EQ(match("< 5", {1.0, 2.0, 0, 1}), Match::kSome);
  EXPECT_EQ(match("< 5", {1.0, 2.0, 0, 0}), Match::kAll);
  EXPECT_EQ(match("= 'NaN'", {1.0, 2.0, 0, 0}), Match::kNone);
  EXPECT_EQ(match("= 'NaN'", {.null_count = 0, .nan_count = 10}), Match::kAll);
  EXPECT_EQ(match("< 5", {.null_count = 4, .nan_count = 6}), Match::kNone);
  EXPECT_EQ(match("< 5", {.nan_count = 6}), Match::kSome);
}

TEST(UuidFilter, TakesTheUsualSpelling) {
  const Schema schema = NumberedSchema("u UUID");
  const Batch batch{2, {FromJson("UUID", R"(["0123456789:;<=>?", "zzzzzzzzzzzzzzzz"])")}};
  const auto bind = [&](const char* sql) { return Bind(Must(ParseFilter(sql)), schema); };
  EXPECT_EQ(
      Must(Evaluate(Must(bind("u > UUID '30313233-3435-3637-3839-3a3b3c3d3e3f'")), schema, batch, SharedContext())),
      std::vector<uint32_t>{1});
  EXPECT_TRUE(ErrorText(bind("u = 'zzzzzzzzzzzzzzzz'")).contains("is not a UUID"));
}

TEST_F(Filter, StatisticsDecideWhatTheyCan) {
  const auto match = [&](const char* sql, const ColumnStats& stats) {
    return MatchStats(Bound(sql), 10, [&](int32_t) { return stats; });
  };
  const ColumnStats numbers{int64_t{10}, int64_t{20}, 0};
  EXPECT_EQ(match("id > 20", numbers), Match::kNone);
  EXPECT_EQ(match("id in (9, 21)", numbers), Match::kNone);
  EXPECT_EQ(match("id >= 20", numbers), Match::kSome);
  EXPECT_EQ(match("id between 10 and 20", numbers), Match::kAll);
  EXPECT_EQ(match("id >= 10", {numbers.min, numbers.max}), Match::kSome);
  EXPECT_EQ(match("id is null", {.null_count = 10}), Match::kAll);
  EXPECT_EQ(match("name like 'ab%'", {"aba", "abz", 0}), Match::kAll);
  EXPECT_EQ(match("name like 'b%c'", {"aba", "abz", 0}), Match::kNone);
  EXPECT_EQ(match("`unit price` < 1", {1.0, 2.0, 0}), Match::kNone);
  EXPECT_EQ(match("`unit price` > 5", {1.0, 2.0, 0}), Match::kSome) << "the bounds may leave NaN out";
}

TEST_F(Filter, PinsAndRestrictsColumns) {
  const auto pinned = [&](const char* sql, int32_t id) -> std::string {
    const auto values = PinnedValues(Bound(sql), id);
    if (!values) return "any";
    std::vector<std::string> texts;
    for (const Value& value : *values) texts.push_back(FormatValue(value, schema_[id].type));
    return Join(texts);
  };
  EXPECT_EQ(pinned("id in (1, 2, 3) and (id = 3 and paid or id = 2)", 0), "2, 3");
  EXPECT_EQ(pinned("id = 1 or id is null", 0), "NULL, 1");
  EXPECT_EQ(pinned("id = 1 or paid", 0), "any");
  EXPECT_EQ(pinned("`unit price` = 0", 4), "-0.0, 0.0");
  const auto only_id = [](int32_t id) { return id == 0; };
  EXPECT_EQ(TestedFields(Restrict(Bound("id = 1 and paid"), only_id)), std::vector<int32_t>{0});
  EXPECT_TRUE(Restrict(Bound("not (id = 1 and paid)"), only_id).KeepsAll());
}

}  // namespace
}  // namespace limno
