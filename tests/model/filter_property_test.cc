#include <optional>
#include <regex>

#include <arrow/array/data.h>

#include "base/text.h"
#include "columns.h"
#include "model/predicate.h"

// Random filters on random rows, against three-valued logic on ranks: the oracle never parses or compares a value.
namespace limno {
namespace {

/// A literal, and the cells that equal it as JSON. It has none if the column cannot hold it.
struct Sample {
  std::string sql;
  std::vector<std::string> cells;
};

struct Ladder {
  std::string type;
  /// Rising. A position in it is a rank.
  std::vector<Sample> samples;
};

Ladder Integers(std::string type, const std::string& min, const std::string& max) {
  Ladder ladder{std::move(type), {{"-1e40"}, {min + ".5"}, {min, {min}}}};
  for (int i = -6; i < 6; ++i) {
    ladder.samples.push_back({std::to_string(i), {std::to_string(i)}});
    ladder.samples.push_back({std::to_string(i + 0.5)});
  }
  ladder.samples.append_range(std::vector<Sample>{{max, {max}}, {max + "0"}});
  return ladder;
}

Ladder Reals(std::string type) {
  return {std::move(type),
          {{"'-Infinity'", {"-Inf"}},
           {"-1e999"},
           {"-1.5", {"-1.5"}},
           {"-0.0", {"0.0", "-0.0"}},
           {"0.1", {"0.1"}},
           {"1e999"},
           {"'Infinity'", {"Inf"}},
           {"'NaN'", {"NaN"}}}};
}

Ladder Words() {
  Ladder ladder{"STRING"};
  for (const std::string word : {"", "a", "aab", "ab", "abab", "abé", "b", "ba", "é", "éa"}) {
    ladder.samples.push_back({"'" + word + "'", {'"' + word + '"'}});
  }
  return ladder;
}

const std::vector<Ladder> kLadders{
    Words(),
    Integers("TINYINT", "-128", "127"),
    Integers("BIGINT", "-9223372036854775808", "9223372036854775807"),
    Reals("FLOAT"),
    Reals("DOUBLE"),
    {"BOOLEAN", {{"FALSE", {"false"}}, {"TRUE", {"true"}}}},
    {"DECIMAL(3, 1)",
     {{"-100"}, {"-99.9", {R"("-99.9")"}}, {"-0.05"}, {"0", {R"("0.0")"}}, {"0.10", {R"("0.1")"}}, {"99.91"}}},
    {"DATE", {{"'1969-12-31'", {"-1"}}, {"'1969-12-31 12:00'"}, {"DATE '1970-01-01'", {"0"}}}},
    {"TIMESTAMP_LTZ(3)",
     {{"'1969-12-31 23:59:59.999'", {"-1"}}, {"'1969-12-31 23:59:59.9995'"}, {"'1970-01-01 01:00+01'", {"0"}}}},
};

size_t AnyIndex(const auto& list, RandomData& random) { return random.Between(0, std::ssize(list) - 1); }

using Rank = std::optional<size_t>;
using Row = std::vector<Rank>;

// Ordered so that AND is the minimum and OR the maximum.
enum Truth { kFalse, kUnknown, kTrue };
Truth Known(bool holds) { return holds ? kTrue : kFalse; }

struct Filter {
  std::string sql;
  std::function<Truth(const Row&)> truth;
};

Filter RandomLike(RandomData& random) {
  static const std::vector<std::pair<std::string, std::string>> kParts{{"a", "a"},  {"b", "b"},  {"é", "é"},
                                                                       {"%", ".*"}, {"%", ".*"}, {"_", "(a|b|é)"}};
  std::string pattern;
  std::string regex;
  for (size_t parts = random.Between(0, 4); parts > 0; --parts) {
    const auto part = random.Pick(kParts);
    pattern += part.first;
    regex += part.second;
  }
  return {"c0 LIKE '" + pattern + "'", [whole = std::regex("'" + regex + "'")](const Row& row) {
            return row[0] ? Known(std::regex_match(kLadders[0].samples[*row[0]].sql, whole)) : kUnknown;
          }};
}

Filter RandomTest(size_t column, RandomData& random) {
  if (column == 0 && random.OneIn(2)) return RandomLike(random);
  if (random.OneIn(8)) return {std::format("c{} IS NULL", column), [=](const Row& row) { return Known(!row[column]); }};
  // Each with its answers for less, equal and greater.
  static const std::vector<std::pair<std::string, std::string>> kTests{{"=", "010"},  {"<>", "101"}, {"<", "100"},
                                                                       {"<=", "110"}, {">", "001"},  {">=", "011"},
                                                                       {"IN", "010"}, {"IN", "010"}};
  const auto [op, answers] = random.Pick(kTests);
  std::vector<Rank> ranks(op == "IN" ? random.Between(1, random.OneIn(3) ? 30 : 4) : 1);
  std::vector<std::string> literals;
  for (Rank& rank : ranks) {
    if (!random.OneIn(30)) rank = AnyIndex(kLadders[column].samples, random);
    literals.push_back(rank ? kLadders[column].samples[*rank].sql : "NULL");
  }
  return {std::format("c{} {} {}", column, op, op == "IN" ? "(" + Join(literals) + ")" : literals[0]),
          [=](const Row& row) {
            Truth any = kFalse;
            for (const Rank& rank : ranks) {
              const Rank& cell = row[column];
              any = std::max(any, cell && rank ? Known(answers[(cell >= rank) + (cell > rank)] == '1') : kUnknown);
            }
            return any;
          }};
}

Filter RandomFilter(int depth, size_t favourite, RandomData& random) {
  if (depth == 0) return RandomTest(random.OneIn(2) ? favourite : AnyIndex(kLadders, random), random);
  const Filter left = RandomFilter(depth - 1, favourite, random);
  if (random.OneIn(3))
    return {"NOT (" + left.sql + ")", [=](const Row& row) { return static_cast<Truth>(kTrue - left.truth(row)); }};
  const Filter right = RandomFilter(static_cast<int>(random.Between(0, depth - 1)), favourite, random);
  const bool both = random.OneIn(2);
  return {std::format("({} {} {})", left.sql, both ? "AND" : "OR", right.sql), [=](const Row& row) {
            return both ? std::min(left.truth(row), right.truth(row)) : std::max(left.truth(row), right.truth(row));
          }};
}

struct Trial {
  explicit Trial(uint64_t seed) : random(seed) {
    std::vector<Row> rows(random.Between(1, random.OneIn(2) ? 3 : 70));
    batch.rows = std::ssize(rows);
    for (const Ladder& ladder : kLadders) AddColumn(ladder, rows);
    const size_t favourite = AnyIndex(kLadders, random);
    const Filter filter = RandomFilter(static_cast<int>(random.Between(0, 3)), favourite, random);
    sql = filter.sql;
    predicate = Must(Bind(Must(ParseFilter(sql)), schema));
    for (uint32_t row = 0; row < rows.size(); ++row) {
      if (filter.truth(rows[row]) == kTrue) kept.push_back(row);
    }
  }

  void AddColumn(const Ladder& ladder, std::vector<Row>& rows) {
    const int64_t offset = random.Between(0, 9);
    std::vector<std::string> cells(offset, "null");
    const bool nulls = random.OneIn(2);
    for (Row& row : rows) {
      size_t rank = AnyIndex(ladder.samples, random);
      while (ladder.samples[rank].cells.empty()) rank = AnyIndex(ladder.samples, random);
      row.push_back(nulls && random.OneIn(3) ? Rank() : rank);
      cells.push_back(row.back() ? random.Pick(ladder.samples[rank].cells) : "null");
    }
    batch.columns.push_back(FromJson(ladder.type, "[" + Join(cells) + "]")->Slice(offset, batch.rows));
    schema.push_back({static_cast<int32_t>(schema.size()), std::format("c{}", schema.size()), Type(ladder.type)});
  }

  std::vector<uint32_t> Evaluated(const Predicate& tested) const {
    return Must(Evaluate(tested, schema, batch, SharedContext()));
  }

  RandomData random;
  Schema schema;
  Batch batch;
  std::string sql;
  Predicate predicate;
  std::vector<uint32_t> kept;
};

constexpr int kTrials = 1500;

TEST(FilterProperty, ColumnsAndRowsAgreeWithThreeValuedLogic) {
  for (int seed = 0; seed < kTrials; ++seed) {
    const Trial trial(seed);
    ASSERT_EQ(trial.Evaluated(trial.predicate), trial.kept) << trial.sql;
    for (uint32_t row = 0; row < trial.batch.rows; ++row) {
      std::vector<Value> values;
      values.reserve(trial.schema.size());
      for (const Column& column : trial.batch.columns) values.push_back(ValueAt(*column, row));
      ASSERT_EQ(MatchRow(trial.predicate, trial.schema, values), std::ranges::contains(trial.kept, row)) << trial.sql;
    }
  }
}

// As another writer may record them: shortened, partly unknown, and blind to NaN.
ColumnStats LooseStats(const Column& column, const DataType& type, RandomData& random) {
  StatsCollector collector;
  for (int64_t row = 0; row < column->length; ++row) {
    if (const Value value = ValueAt(*column, row); value == Value(value)) collector.Add(*column->Slice(row, 1));
  }
  ColumnStats stats = TruncateBounds(collector.stats(), type, random.Between(1, 4));
  if (random.OneIn(8)) stats.min = {};
  if (random.OneIn(8)) stats.max = {};
  if (random.OneIn(8)) stats.null_count.reset();
  return stats;
}

TEST(FilterProperty, StatisticsAreNeverWrong) {
  int decided = 0;
  for (int seed = kTrials; seed < 2 * kTrials; ++seed) {
    Trial trial(seed);
    const Match match = MatchStats(trial.predicate, trial.batch.rows, [&](int32_t id) {
      return LooseStats(trial.batch.columns[id], trial.schema[id].type, trial.random);
    });
    if (match == Match::kSome) continue;
    ++decided;
    ASSERT_EQ(std::ssize(trial.kept), match == Match::kAll ? trial.batch.rows : 0) << trial.sql;
  }
  EXPECT_GT(decided, kTrials / 5);
}

TEST(FilterProperty, RestrictingAndPinningLoseNoRow) {
  int pinned_rows = 0;
  for (int seed = 2 * kTrials; seed < 3 * kTrials; ++seed) {
    Trial trial(seed);
    const auto allowed = [bits = trial.random.Between(0, INT32_MAX)](int32_t id) { return ((bits >> id) & 1) != 0; };
    const Predicate restricted = Restrict(trial.predicate, allowed);
    ASSERT_TRUE(std::ranges::all_of(TestedFields(restricted), allowed)) << trial.sql;
    ASSERT_TRUE(std::ranges::includes(trial.Evaluated(restricted), trial.kept)) << trial.sql;
    for (const Field& field : trial.schema) {
      const auto pinned = PinnedValues(trial.predicate, field.id);
      if (!pinned) continue;
      for (const uint32_t row : trial.kept) {
        const Value value = ValueAt(*trial.batch.columns[field.id], row);
        ASSERT_TRUE(std::ranges::any_of(*pinned, [&](const Value& pin) { return Compare(pin, value) == 0; }))
            << trial.sql;
        ++pinned_rows;
      }
    }
  }
  EXPECT_GT(pinned_rows, 100);
}

}  // namespace
}  // namespace limno
