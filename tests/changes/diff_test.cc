#include "table/diff.h"

#include <map>

#include <arrow/array.h>
#include <arrow/json/from_string.h>
#include <arrow/scalar.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/gather.h"
#include "support/random_data.h"
#include "support/testing.h"
#include "table/equality.h"

namespace limno {
namespace {

const Context& OneThread() {
  static const Context kContext({.threads = 1});
  return kContext;
}

// Whether row i of one column differs from row i of the other.
std::vector<uint8_t> Differences(std::string_view sql, std::string_view left, std::string_view right) {
  const DataType type = Must(ParseType(sql));
  const Column a = Must(arrow::json::ArrayFromJSONString(ToArrow(type), left))->data();
  const Column b = Must(arrow::json::ArrayFromJSONString(ToArrow(type), right))->data();
  std::vector<RowPair> pairs;
  pairs.reserve(a->length);
  for (uint32_t row = 0; row < a->length; ++row) pairs.push_back({row, row, row});
  std::vector<uint8_t> differs(pairs.size());
  Must(MarkDifferences(type, a, b, pairs, differs, OneThread()));
  return differs;
}

TEST(Equality, FloatsCompareAsInJava) {
  EXPECT_THAT(Differences("FLOAT", "[NaN, 0.0, null, null, 1]", "[NaN, -0.0, null, NaN, 1]"),
              testing::ElementsAre(0, 1, 0, 1, 0));
  EXPECT_THAT(Differences("ARRAY<DOUBLE>", "[[NaN], [0.0], [], [1, null]]", "[[NaN], [-0.0], null, [1, null]]"),
              testing::ElementsAre(0, 1, 1, 0));
}

TEST(Equality, TheOrderOfAMapDoesNotCount) {
  EXPECT_THAT(Differences("MAP<STRING, INT>", R"([[["a", 1], ["b", 2]], [["a", 1], ["b", 2]], [["a", 1]]])",
                          R"([[["b", 2], ["a", 1]], [["b", 1], ["a", 2]], [["a", 1], ["b", 2]]])"),
              testing::ElementsAre(0, 1, 1));
}

struct Side {
  /// For each key, the row of the values that it has.
  std::map<uint32_t, uint32_t> rows;
  BatchStream stream;
};

// Some of the keys, cut into batches at random.
Side RandomSide(RandomData& random, const Column& keys, const Batch& values) {
  Side side;
  auto batches = std::make_shared<std::vector<Batch>>();
  std::vector<uint32_t> key_rows;
  std::vector<uint32_t> value_rows;
  const auto cut = [&] {
    Batch batch = Must(Take(values, value_rows, OneThread()));
    batch.columns.push_back(Must(Take(keys, key_rows, OneThread())));
    batches->insert(batches->begin(), std::move(batch));
    key_rows.clear();
    value_rows.clear();
  };
  for (const uint32_t key : random.Offsets(keys->length)) {
    key_rows.push_back(key);
    value_rows.push_back(side.rows[key] = random.Between(0, values.rows - 1));
    while (random.OneIn(9)) cut();
  }
  cut();
  side.stream = [batches] -> Result<std::optional<Batch>> {
    if (batches->empty()) return std::nullopt;
    Batch batch = batches->back();
    batches->pop_back();
    return batch;
  };
  return side;
}

Column RisingKeys(const DataType& type, int count) {
  std::string json = "[";
  for (int key = 0; key < count; ++key) {
    json += (key == 0 ? "" : ",") + (IsText(type) ? std::format("\"{:03}\"", key) : std::to_string(key - 20));
  }
  return Must(arrow::json::ArrayFromJSONString(ToArrow(type), json + "]"))->data();
}

std::string RowText(std::span<const Column> columns, int64_t row) {
  std::string text;
  for (const Column& column : columns) text += Must(arrow::MakeArray(column)->GetScalar(row))->ToString() + ";";
  return text;
}

TEST(Diff, AgreesWithAComparisonOfPrintedRows) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const Schema compared = random.Columns(2, {.depth = 2});
    const Batch values = random.Rows(compared, 4);
    const Field key{100'000, "key", Must(ParseType(seed % 2 == 0 ? "INT NOT NULL" : "STRING NOT NULL"))};
    const Column keys = RisingKeys(key.type, 60);
    const Side before = RandomSide(random, keys, values);
    const Side after = RandomSide(random, keys, values);
    const bool drops_equal = seed % 3 != 0;

    std::vector<std::pair<RowKind, std::string>> expected;
    for (uint32_t k = 0; k < keys->length; ++k) {
      const auto text = [&](const Side& side) {
        return side.rows.contains(k) ? RowText(values.columns, side.rows.at(k)) + RowText({&keys, 1}, k) : "";
      };
      const std::string old_row = text(before);
      const std::string new_row = text(after);
      if (drops_equal && old_row == new_row) continue;
      if (!old_row.empty()) expected.emplace_back(new_row.empty() ? RowKind::kDelete : RowKind::kUpdateBefore, old_row);
      if (!new_row.empty()) expected.emplace_back(old_row.empty() ? RowKind::kInsert : RowKind::kUpdateAfter, new_row);
    }

    DiffOptions options{UnionOf(compared, {&key, 1}), {key}};
    if (drops_equal) options.compared = compared;
    const BatchStream changes = Diff(before.stream, after.stream, options, OneThread());
    std::vector<std::pair<RowKind, std::string>> actual;
    while (const std::optional<Batch> batch = Must(changes())) {
      for (int64_t row = 0; row < batch->rows; ++row) {
        actual.emplace_back(batch->columns.back()->GetValues<RowKind>(1)[row],
                            RowText(std::span(batch->columns).first(3), row));
      }
    }
    ASSERT_EQ(actual, expected);
  }
}

}  // namespace
}  // namespace limno
