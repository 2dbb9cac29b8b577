#include <cmath>

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/type.h>

#include "columns.h"
#include "model/characters.h"
#include "model/gather.h"
#include "model/statistics.h"
#include "model/value_set.h"

namespace limno {
namespace {

Column ConcatenatedByArrow(const std::vector<Column>& sources, const std::vector<RowRef>& rows) {
  arrow::ArrayVector pieces{arrow::MakeArray(sources[0]->Slice(0, 0))};
  for (const auto [source, row] : rows) pieces.push_back(arrow::MakeArray(sources[source]->Slice(row, 1)));
  return Must(arrow::Concatenate(pieces))->data();
}

TEST(Gather, AgreesWithArrow) {
  RandomData random(1);
  for (int round = 0; round < 400; ++round) {
    const DataType type = random.Type();
    std::vector<Column> sources(random.Between(1, 3));
    for (Column& source : sources) source = random.Values(type, random.Between(1, 20));
    std::vector<RowRef> rows(random.Between(0, 80));
    std::vector<uint32_t> positions;
    for (auto& [source, row] : rows) {
      source = random.Between(0, std::ssize(sources) - 1);
      row = positions.emplace_back(random.Between(0, sources[source]->length - 1));
    }
    const Column expected = ConcatenatedByArrow(sources, rows);
    if (sources.size() == 1) {
      ASSERT_TRUE(SameColumn(Must(Take(sources[0], positions, SharedContext())), expected));
    }
    sources.push_back(random.Values(type, 0));
    ASSERT_TRUE(SameColumn(Must(Gather(sources, rows, SharedContext())), expected));
  }
}

TEST(Repeat, UndoesValueAt) {
  RandomData random(2);
  for (int round = 0; round < 300; ++round) {
    const DataType type = random.Type({.depth = 0});
    const Column one = random.Values(type, 1);
    ASSERT_TRUE(SameColumn(Must(Repeat(ValueAt(*one, 0), type, 3, SharedContext())),
                           ConcatenatedByArrow({one}, std::vector<RowRef>(3))));
  }
}

TEST(StatsCollector, AgreesWithSorting) {
  RandomData random(3);
  for (int round = 0; round < 600; ++round) {
    const DataType type = random.Type({.depth = 0});
    StatsCollector collector;
    std::vector<Value> values;
    for (size_t parts = random.Between(0, 3); parts > 0; --parts) {
      const Column column = random.Values(type, random.Between(0, random.OneIn(2) ? 4 : 80));
      collector.Add(*column);
      for (int64_t row = 0; row < column->length; ++row) values.push_back(ValueAt(*column, row));
    }
    const ColumnStats stats = collector.stats();
    ASSERT_EQ(stats.null_count, std::erase_if(values, IsNull));
    std::ranges::sort(values, Precedes);
    if (values.empty() || Compare(values.back(), double{NAN}) == 0) values = {Value()};
    ASSERT_TRUE(Compare(stats.min, values.front()) == 0 && Compare(stats.max, values.back()) == 0) << ToString(type);
  }
}

TEST(TruncateBounds, KeepsThemShortValidAndTrue) {
  RandomData random(4);
  for (int round = 0; round < 2000; ++round) {
    const DataType type = Type(random.OneIn(2) ? "STRING" : "BYTES");
    std::string text;
    for (int64_t count = random.Between(1, 8); count > 0; --count) {
      text += random.Pick({"a", "\x7f", "\u00bf", "é", "\ud7ff", "\U0010ffff", IsText(type) ? "b" : "\xff"});
    }
    const Value value = text;
    const size_t length = random.Between(1, 5);
    const ColumnStats stats = TruncateBounds({value, value, 7}, type, length);
    ASSERT_EQ(stats.null_count, 7);
    if (IsNull(stats.max)) continue;
    ASSERT_TRUE(stats.min <= value && value <= stats.max);
    for (const std::string& bound : {std::get<std::string>(stats.min), std::get<std::string>(stats.max)}) {
      ASSERT_LE(IsText(type) ? CountCharacters(bound) : bound.size(), length);
      ASSERT_TRUE(!IsText(type) || IsUtf8(bound));
    }
  }
  const auto upper = [](const std::string& value, const char* type) {
    return TruncateBounds({value, value}, Type(type), 2).max;
  };
  EXPECT_EQ(std::get<std::string>(upper("aéz", "STRING")), "aê");
  EXPECT_EQ(std::get<std::string>(upper("a\xff\xff", "BYTES")), "b");
  EXPECT_TRUE(IsNull(upper("\xff\xff\xff", "BYTES")));
}

TEST(Schema, ComesBackFromArrow) {
  RandomData random(5);
  for (int round = 0; round < 100; ++round) {
    const auto type = ToArrow(random.Type());
    EXPECT_EQ(ToArrow(Must(FromArrow(*type)))->ToString(), type->ToString());
  }
  EXPECT_EQ(ErrorText(FromArrow(*arrow::schema({{"wait", arrow::duration(arrow::TimeUnit::SECOND)}}))),
            R"(column "wait": no column type holds the Arrow type duration[s])");
}

}  // namespace
}  // namespace limno
