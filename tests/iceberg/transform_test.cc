#include "iceberg/metadata/transform.h"

#include <chrono>
#include <cmath>

#include <gtest/gtest.h>

#include "iceberg/metadata/partition.h"
#include "model/like.h"
#include "model/time_text.h"
#include "model/value_set.h"
#include "model/value_text.h"
#include "support/random_data.h"
#include "support/testing.h"
#include "table/records.h"

namespace limno::iceberg {
namespace {

using Op = Predicate::Op;

const Context kContext({.threads = 1});

std::vector<Value> Apply(const Transform& transform, const DataType& type, const Column& column) {
  const Column results = Must(ApplyTransform(transform, type, column, kContext));
  EXPECT_TRUE(results->type->Equals(ToArrow(ResultType(transform, type))));
  std::vector<Value> values;
  values.reserve(results->length);
  for (int64_t row = 0; row < results->length; ++row) values.push_back(ValueAt(*results, row));
  return values;
}

Value Apply(const Transform& transform, const DataType& type, const Value& value) {
  return Apply(transform, type, Must(Repeat(value, type, 1, kContext)))[0];
}

std::string PathOf(std::string_view transform, std::string_view type_text, std::string_view text) {
  const DataType type = Must(ParseType(type_text));
  const PartitionSpec spec{.fields = {{1, 1000, "p", ParseTransform(transform)}}};
  const Value value = text == "NULL" ? Value() : Must(ParseValue(text, type));
  const Schema fields{{1000, "p", ResultType(spec.fields[0].transform, type)}};
  return PartitionPath(spec, fields, std::vector{Apply(spec.fields[0].transform, type, value)});
}

TEST(Transforms, HashAsTheSpecificationSays) {
  const std::vector<std::tuple<std::string, std::string, int32_t>> vectors{
      {"INT", "34", 2017239379},
      {"BIGINT", "34", 2017239379},
      {"DECIMAL(4, 2)", "14.20", -500754589},
      {"DATE", "2017-11-16", -653330422},
      {"TIME(6)", "22:31:08", -662762989},
      {"TIMESTAMP(6)", "2017-11-16T22:31:08", -2047944441},
      {"TIMESTAMP(6)", "2017-11-16T22:31:08.000001", -1207196810},
      {"TIMESTAMPTZ(6)", "2017-11-16T14:31:08-08:00", -2047944441},
      {"TIMESTAMP(9)", "2017-11-16T22:31:08.000001001", -1207196810},
      {"TIMESTAMPTZ(9)", "2017-11-16T14:31:08.000001001-08:00", -1207196810},
      {"STRING", "iceberg", 1210000089},
      {"UUID", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340},
      {"BINARY(4)", "\\x00010203", -188683207},
      {"BYTES", "\\x00010203", -188683207}};
  for (const auto& [type, text, hash] : vectors) {
    for (const int32_t buckets : {1, 7, 16, 1'000'003, INT32_MAX}) {
      EXPECT_EQ(PathOf(std::format("bucket[{}]", buckets), type, text),
                std::format("p={}", (hash & INT32_MAX) % buckets))
          << type << " " << text;
    }
  }
}

TEST(Transforms, GiveJavasValuesAndDirectories) {
  const std::vector<std::array<std::string_view, 4>> cases{
      {"truncate[10]", "INT", "1", "0"},
      {"truncate[10]", "INT", "-1", "-10"},
      {"truncate[10]", "INT", "-2147483648", "2147483646"},
      {"truncate[10]", "BIGINT", "-10", "-10"},
      {"truncate[50]", "DECIMAL(4, 2)", "10.65", "10.50"},
      {"truncate[50]", "DECIMAL(4, 2)", "-0.01", "-0.50"},
      {"truncate[3]", "STRING", "iceberg", "ice"},
      {"truncate[2]", "STRING", "é湖z", "%C3%A9%E6%B9%96"},
      {"truncate[3]", "BYTES", "\\x0102030405", "AQID"},
      {"year", "DATE", "1969-12-31", "1969"},
      {"month", "TIMESTAMP(9)", "1969-12-31T23:59:59.999999999", "1969-12"},
      {"day", "TIMESTAMPTZ(6)", "2026-01-01T00:30:00+01:00", "2025-12-31"},
      {"hour", "TIMESTAMP(6)", "1969-12-31T23:59:59", "1969-12-31-23"},
      {"void", "INT", "1", "null"},
      {"bucket[4]", "STRING", "NULL", "null"},
      {"identity", "STRING", "a b/c=d*", "a+b%2Fc%3Dd*"},
      {"identity", "BOOLEAN", "true", "true"},
      {"identity", "DOUBLE", "1e20", "1.0E20"},
      {"identity", "TIME(6)", "10:15:00", "10%3A15"},
      {"identity", "TIME(6)", "10:15:00.5", "10%3A15%3A00.500"},
      {"identity", "TIMESTAMPTZ(6)", "2026-01-01T10:15:00.5", "2026-01-01T10%3A15%3A00.5%2B00%3A00"},
      {"identity", "UUID", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "f79c3e09-677c-4bbd-a479-3f349cb785e7"}};
  for (const auto& [transform, type, text, expected] : cases) {
    EXPECT_EQ(PathOf(transform, type, text), std::format("p={}", expected)) << transform << " " << text;
  }
  EXPECT_EQ(PathOf("identity", "STRING", std::string(300, '/')).size(), 254);
}

TEST(Transforms, CountMonthsAsTheCalendarDoes) {
  std::vector<Value> days;
  for (int64_t day = -800'000; day < 800'000; day += 13) days.emplace_back(day);
  const DataType date{.id = TypeId::kDate};
  const std::vector<Value> months = Apply(ParseTransform("month"), date, ToColumn(PointersTo(days), date));
  for (size_t i = 0; i < days.size(); ++i) {
    const std::chrono::year_month_day civil(std::chrono::sys_days(std::chrono::days(std::get<int64_t>(days[i]))));
    ASSERT_EQ(std::get<int64_t>(months[i]), ((int(civil.year()) - 1970) * 12) + int(unsigned(civil.month())) - 1);
  }
}

TEST(Transforms, AreParsedAndChecked) {
  for (const std::string_view text : {"identity", "bucket[16]", "truncate[1]", "hour", "void"}) {
    EXPECT_NE(ParseTransform(text).kind, Transform::Kind::kUnknown);
    EXPECT_EQ(ToString(ParseTransform(text)), text);
  }
  for (const std::string_view text :
       {"zorder", "bucket", "bucket[]", "bucket[0]", "bucket[4294967297]", "day[1]", ""}) {
    EXPECT_EQ(ToString(ParseTransform(text)), text);
    EXPECT_EQ(CheckTransform(ParseTransform(text), {.id = TypeId::kInt}).error().kind, ErrorKind::kUnsupported);
  }
  EXPECT_EQ(ErrorText(CheckTransform(ParseTransform("hour"), {.id = TypeId::kDate})),
            "the transform hour does not apply to DATE");
  EXPECT_FALSE(CheckTransform(ParseTransform("bucket[2]"), {.id = TypeId::kDouble}).ok());
}

TEST(PartitionKeys, SortAsTheirValues) {
  RandomData random(1);
  for (int round = 0; round < 200; ++round) {
    const std::array types{random.Type({.depth = 0}), random.Type({.depth = 0})};
    std::vector<std::vector<Value>> tuples;
    for (int i = 0; i < 12; ++i) {
      const Value first = i > 0 && random.OneIn(2) ? tuples.back()[0] : random.Scalar(types[0]);
      tuples.push_back({random.OneIn(8) ? Value() : first, random.OneIn(8) ? Value() : random.Scalar(types[1])});
    }
    for (const auto& a : tuples) {
      for (const auto& b : tuples) {
        ASSERT_TRUE((PartitionKey(3, a) <=> PartitionKey(3, b)) ==
                    std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), Compare));
      }
    }
  }
  const auto key = [](Value a, Value b) { return PartitionKey(0, std::vector{std::move(a), std::move(b)}); };
  EXPECT_LT(key("a", "z"), key(std::string("a\0", 2), "a"));
  EXPECT_EQ(key(double{NAN}, {}), key(-double{NAN}, {}));
  EXPECT_NE(PartitionKey(0, {}), PartitionKey(1, {}));
}

// Near one of `values`, as that is where a projection goes wrong.
Predicate RandomFilter(RandomData& random, const DataType& type, const std::vector<Value>& values, int depth) {
  if (depth > 0 && random.OneIn(3)) {
    return Combine(random.Pick({Op::kAnd, Op::kOr}),
                   {RandomFilter(random, type, values, depth - 1), RandomFilter(random, type, values, depth - 1)});
  }
  const auto operand = [&] { return WithoutNegativeZero(random.Pick(values)); };
  Predicate leaf{.op = random.Pick({Op::kIsNull, Op::kLess, Op::kLessOrEqual, Op::kIn}),
                 .field_id = 7,
                 .negated = random.OneIn(2),
                 .operand = operand()};
  if (IsText(type) && random.OneIn(3)) {
    leaf.op = Op::kLike;
    leaf.operand = std::string(FirstCharacters(std::get<std::string>(leaf.operand), random.Between(0, 4))) +
                   random.Pick<std::string>({{kAnyText}, {kAnyCharacter}, {kAnyText, 'a'}});
  }
  leaf.set = std::make_shared<ValueSet>(std::vector{operand(), operand()});
  return leaf;
}

std::vector<Value> NearbyValues(RandomData& random, const DataType& type) {
  std::vector<Value> values;
  while (values.size() < 24) {
    Value value = random.Scalar(type);
    auto* count = std::get_if<int64_t>(&value);
    if (count != nullptr && IsTimestamp(type) && random.OneIn(2)) {
      *count =
          (random.Between(-2, 2) * random.Pick({1, 24, 31 * 24}) * 3600 * TicksPerSecond(type)) + random.Between(-1, 1);
    } else if (count != nullptr && type.id != TypeId::kTime && random.OneIn(2)) {
      *count = random.Between(-32, 32);
    } else if (type.id == TypeId::kDecimal && random.OneIn(2)) {
      value = Int128{random.Between(-32, 32)};
    }
    values.push_back(std::move(value));
  }
  return values;
}

TEST(Projections, AgreeWithTheRows) {
  RandomData random(2);
  int64_t pruned = 0;
  int64_t whole = 0;
  for (int round = 0; round < 6000; ++round) {
    const DataType type =
        Must(ParseType(random.Pick({"INT", "BIGINT", "DECIMAL(9, 2)", "DECIMAL(38, 0)", "DATE", "TIME(6)",
                                    "TIMESTAMP(6)", "TIMESTAMPTZ(9)", "STRING", "BYTES"})));
    const Schema columns{{7, "c", type}};
    const Schema nested{{1, "r", {.id = TypeId::kRow, .children = columns}}};
    PartitionSpec spec;
    Schema fields;
    for (const int64_t count = random.Between(1, 2); std::ssize(fields) < count;) {
      const Transform transform = ParseTransform(random.Pick({"identity", "bucket[3]", "truncate[1]", "truncate[3]",
                                                              "truncate[10]", "year", "month", "day", "hour", "void"}));
      if (!CheckTransform(transform, type).ok()) continue;
      fields.push_back({1000 + static_cast<int32_t>(fields.size()), "p", ResultType(transform, type)});
      spec.fields.push_back({7, fields.back().id, "p", transform});
    }
    std::vector<Value> values = NearbyValues(random, type);
    const Predicate filter = RandomFilter(random, type, values, 2);
    const Predicate inclusive = ProjectInclusive(filter, nested, spec, kContext);
    const Predicate strict = ProjectStrict(filter, nested, spec, kContext);
    values.emplace_back();
    std::vector<std::vector<Value>> partitions(values.size());
    for (const PartitionField& field : spec.fields) {
      const std::vector<Value> results = Apply(field.transform, type, ToColumn(PointersTo(values), type)->Slice(0, 25));
      for (size_t row = 0; row < values.size(); ++row) partitions[row].push_back(results[row]);
    }
    for (size_t row = 0; row < values.size(); ++row) {
      const bool kept = MatchRow(filter, columns, std::span(&values[row], 1));
      const bool may = MatchRow(inclusive, fields, partitions[row]);
      const bool must = MatchRow(strict, fields, partitions[row]);
      ASSERT_TRUE(kept ? may : !must) << round << " " << ToString(spec.fields[0].transform) << " "
                                      << FormatValue(values[row], type);
      pruned += may ? 0 : 1;
      whole += must ? 1 : 0;
    }
  }
  EXPECT_GT(pruned, 30'000);
  EXPECT_GT(whole, 30'000);
}

// Which of the partitions -3 to 3 the two projections keep.
std::string Kept(std::string_view transform, std::string_view type, std::string_view filter) {
  const Schema schema{{1, "c", Must(ParseType(type))}};
  const PartitionSpec spec{.fields = {{1, 1000, "p", ParseTransform(transform)}}};
  const Schema fields{{1000, "p", {.id = TypeId::kInt}}};
  const Predicate bound = Must(Bind(Must(ParseFilter(filter)), schema));
  std::string kept;
  for (int64_t partition = -3; partition <= 3; ++partition) {
    const auto keeps = [&](auto project) {
      return MatchRow(project(bound, schema, spec, kContext), fields, std::vector<Value>{partition});
    };
    kept += keeps(ProjectStrict) ? '#' : (keeps(ProjectInclusive) ? '?' : '.');
  }
  return kept;
}

TEST(Projections, AreTightAtTheEdgesOfPartitions) {
  EXPECT_EQ(Kept("day", "TIMESTAMP", "c >= '1970-01-02' AND c < '1970-01-04'"), "....##.");
  EXPECT_EQ(Kept("day", "TIMESTAMP", "c > '1970-01-02' AND c <= '1970-01-04'"), "....?#?");
  EXPECT_EQ(Kept("day", "DATE", "c = '1969-12-30'"), ".#.....");
  EXPECT_EQ(Kept("year", "DATE", "c <> '1972-05-05'"), "#####?#");
  EXPECT_EQ(Kept("zorder", "INT", "c = 1"), "???????");
}

TEST(Projections, FindTimesThatOldWritersPutOneUnitTooHigh) {
  EXPECT_EQ(Kept("month", "DATE", "c = '1969-11-15'"), ".??....");
  EXPECT_EQ(Kept("day", "TIMESTAMP", "c < '1969-12-31'"), "##?....");
  EXPECT_EQ(Kept("day", "TIMESTAMP", "c >= '1970-01-01'"), "...?###");
}

}  // namespace
}  // namespace limno::iceberg
