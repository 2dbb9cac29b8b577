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

const std::vector<std::string> kFlatTypes{"BOOLEAN",      "TINYINT",         "SMALLINT", "INT",   "BIGINT", "FLOAT",
                                          "DOUBLE",       "DECIMAL(38, 4)",  "STRING",   "BYTES", "DATE",   "TIME(3)",
                                          "TIMESTAMP(3)", "TIMESTAMP_LTZ(9)"};
const std::vector<std::string> kNestedTypes{"ARRAY<STRING>", "MAP<INT NOT NULL, ARRAY<BOOLEAN>>",
                                            "ROW<a ROW<b DOUBLE>, c STRING[]>"};

DataType RandomType(Dice& dice) { return Type(dice.Pick(dice.OneIn(3) ? kNestedTypes : kFlatTypes)); }

Column ConcatenatedByArrow(const std::vector<Column>& sources, const std::vector<RowRef>& rows) {
  arrow::ArrayVector pieces{arrow::MakeArray(sources[0]->Slice(0, 0))};
  for (const auto [source, row] : rows) pieces.push_back(arrow::MakeArray(sources[source]->Slice(row, 1)));
  return Must(arrow::Concatenate(pieces))->data();
}

TEST(Gather, AgreesWithArrow) {
  Dice dice(1);
  for (int round = 0; round < 400; ++round) {
    const DataType type = RandomType(dice);
    std::vector<Column> sources(1 + dice.Below(3));
    for (Column& source : sources) source = RandomColumn(type, 1 + dice.Below(20), dice);
    std::vector<RowRef> rows(dice.Below(80));
    std::vector<uint32_t> positions;
    for (auto& [source, row] : rows) {
      source = dice.Below(sources.size());
      row = positions.emplace_back(dice.Below(sources[source]->length));
    }
    const Column expected = ConcatenatedByArrow(sources, rows);
    if (sources.size() == 1) {
      ASSERT_TRUE(SameColumn(Must(Take(sources[0], positions, SharedContext())), expected));
    }
    sources.push_back(RandomColumn(type, 0, dice));
    ASSERT_TRUE(SameColumn(Must(Gather(sources, rows, SharedContext())), expected));
  }
}

TEST(Repeat, UndoesValueAt) {
  Dice dice(2);
  for (int round = 0; round < 300; ++round) {
    const DataType type = Type(dice.Pick(kFlatTypes));
    const Column one = RandomColumn(type, 1, dice);
    ASSERT_TRUE(SameColumn(Must(Repeat(ValueAt(*one, 0), type, 3, SharedContext())),
                           ConcatenatedByArrow({one}, std::vector<RowRef>(3))));
  }
}

TEST(StatsCollector, AgreesWithSorting) {
  Dice dice(3);
  for (int round = 0; round < 600; ++round) {
    const DataType type = Type(dice.Pick(kFlatTypes));
    StatsCollector collector;
    std::vector<Value> values;
    for (size_t parts = dice.Below(3); parts > 0; --parts) {
      const Column column = RandomColumn(type, dice.Below(dice.OneIn(2) ? 4 : 80), dice);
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
  Dice dice(4);
  for (int round = 0; round < 2000; ++round) {
    const DataType type = Type(dice.OneIn(2) ? "STRING NOT NULL" : "BYTES NOT NULL");
    const Value value = ValueAt(*RandomColumn(type, 1, dice), 0);
    const size_t length = 1 + dice.Below(5);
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
  Dice dice(5);
  for (int round = 0; round < 100; ++round) {
    const DataType type = RandomType(dice);
    EXPECT_EQ(ToString(Must(FromArrow(*ToArrow(type)))), ToString(type));
  }
  EXPECT_EQ(ErrorText(FromArrow(*arrow::schema({{"wait", arrow::duration(arrow::TimeUnit::SECOND)}}))),
            R"(column "wait": no column type holds the Arrow type duration[s])");
}

}  // namespace
}  // namespace limno
