#include <arrow/array/array_nested.h>
#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <gmock/gmock.h>

#include "model/schema.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {
namespace {

using testing::HasSubstr;

Status Write(Writer& writer, std::string_view columns, std::string_view json) {
  const auto type = arrow::struct_(ToArrow(Must(ParseSchema(columns)))->fields());
  ArrowArray array;
  ArrowSchema schema;
  Must(arrow::ExportArray(*Must(arrow::json::ArrayFromJSONString(type, json)), &array, &schema));
  return writer.Write(&array, &schema);
}

class MergeSchema : public testing::TestWithParam<const char*> {
 protected:
  Table Create(const std::string& definition, const Context& context = {}) const {
    return Must(
        Table::Create(directory_ / "t", Must(ParseDefinition(definition + " with format=" + GetParam())), context));
  }

  static std::string Columns(const Table& table) {
    return ToString({.id = TypeId::kRow, .children = Must(table.Definition()).schema});
  }

  TempDirectory directory_;
};

TEST_P(MergeSchema, LaterBatchesWidenAndStillWin) {
  const Table table = Create("id INT, n INT, r ROW<a INT> primary key id");
  Must(WriteRows(table, R"((1, 1, '{"a": 1}') (2, 2, NULL))"));
  const auto writer = Must(table.NewWriter({.row_kind_column = "kind", .merge_schema = true}));
  Must(Write(*writer, "id INT, n INT, kind STRING", R"([[3, 3, "+I"], [4, 4, "+I"]])"));
  Must(Write(*writer, "id INT, n BIGINT, r ROW<b STRING NOT NULL>, x FLOAT NOT NULL, kind STRING",
             R"([[3, 5000000000, ["b"], 0.5, "+U"], [2, 0, null, 0, "-D"]])"));
  Must(Write(*writer, "id INT, X DOUBLE, kind STRING", R"([[5, 0.1, "+I"]])"));
  EXPECT_EQ(Columns(table), "ROW<`id` INT NOT NULL, `n` INT, `r` ROW<`a` INT>>");
  Must(table.Commit(Must(writer->Finish())));
  EXPECT_EQ(Columns(table), "ROW<`id` INT NOT NULL, `n` BIGINT, `r` ROW<`a` INT, `b` STRING>, `x` DOUBLE>");
  EXPECT_EQ(Must(ScanLines(table)), (Lines{"1, 1, (1, NULL), NULL", "3, 5000000000, (NULL, 'b'), 0.5",
                                           "4, 4, NULL, NULL", "5, NULL, NULL, 0.1"}));
}

TEST_P(MergeSchema, ABadLastRowLeavesTheTableAlone) {
  const Table table = Create("id BIGINT");
  const auto writer = Must(table.NewWriter({.merge_schema = true}));
  Must(Write(*writer, "id INT, v STRING", R"([[1, "a"]])"));
  EXPECT_THAT(ErrorText(Write(*writer, "id DOUBLE", "[[2], [2.5]]")), HasSubstr("row 3, column \"id\": \"2.5\""));
  EXPECT_FALSE(writer->Finish().ok());
  EXPECT_EQ(Columns(table), "ROW<`id` BIGINT>");
}

TEST_P(MergeSchema, TwoWritersMayAddTheSameColumn) {
  const Table table = Create("id INT");
  const auto first = Must(table.NewWriter({.merge_schema = true}));
  const auto second = Must(table.NewWriter({.merge_schema = true}));
  Must(Write(*first, "id INT, n INT, a INT", "[[1, 1, 1]]"));
  Must(Write(*second, "id INT, n BIGINT, b INT", "[[2, 5000000000, 2]]"));
  const CommitMessages of_first = Must(first->Finish());
  Must(table.Commit(Must(second->Finish())));
  Must(table.Commit(of_first));
  EXPECT_EQ(Must(ScanLines(table)), (Lines{"1, 1, 1, NULL", "2, 5000000000, NULL, 2"}));
}

TEST_P(MergeSchema, RowsBeyondTheMemoryAreSpilledInOrder) {
  const Table table = Create("id INT primary key id", Context({.memory_limit = 1 << 20}));
  const auto writer = Must(table.NewWriter({.row_kind_column = "kind", .merge_schema = true}));
  const std::string padding(2000, 'x');
  for (int turn = 0; turn < 6; ++turn) {
    std::string json;
    for (int id = turn; id < 100; ++id)
      json += std::format(R"({}[{}, "+U", "{}", {}])", id == turn ? '[' : ',', id, padding, turn);
    Must(Write(*writer,
               turn < 3 ? "id INT, kind STRING, s STRING, turn INT" : "id INT, kind STRING, s STRING, turn BIGINT",
               json + ']'));
  }
  Must(table.Commit(Must(writer->Finish())));
  EXPECT_EQ(Must(table.Count({.filter = Col("turn") == 5})), 95);
  EXPECT_EQ(Must(ScanLines(table, {.columns = {"id", "turn"}, .filter = Col("turn") < 5})),
            (Lines{"0, 0", "1, 1", "2, 2", "3, 3", "4, 4"}));
}

INSTANTIATE_TEST_SUITE_P(, MergeSchema, testing::Values("paimon", "iceberg"));

}  // namespace
}  // namespace limno
