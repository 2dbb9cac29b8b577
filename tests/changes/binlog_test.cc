#include "paimon/system/binlog.h"

#include <arrow/array.h>
#include <arrow/json/from_string.h>
#include <gtest/gtest.h>

#include "support/testing.h"

namespace limno::paimon {
namespace {

std::shared_ptr<arrow::Array> FromJson(const DataType& type, std::string_view json) {
  return Must(arrow::json::ArrayFromJSONString(ToArrow(type), json));
}

TEST(Binlog, PairsAnUpdateWhereverABatchEnds) {
  const Field column{0, "v", Must(ParseType("INT"))};
  const auto values = FromJson(column.type, "[1, 2, 3, 4, 5, 6, 7]");
  const auto kinds = FromJson(KindField().type, "[0, 1, 2, 1, 2, 3, 1]");
  const auto expected_values = FromJson(BinlogField(column).type, "[[1], [2, 3], [4, 5], [6], [7]]");
  const auto expected_kinds = FromJson(KindField().type, "[0, 2, 2, 3, 1]");
  for (int64_t size = 1; size <= values->length(); ++size) {
    const BatchStream stream = [&, next = int64_t{0}] mutable -> Result<std::optional<Batch>> {
      const int64_t rows = std::min(size, values->length() - next);
      if (rows == 0) return std::nullopt;
      const int64_t first = std::exchange(next, next + rows);
      return Batch{rows, {values->Slice(first, rows)->data(), kinds->Slice(first, rows)->data()}};
    };
    const SplitRows packed = ToBinlog({{column, KindField()}, {stream}}, {&column, 1}, true, Context({.threads = 1}));
    int64_t done = 0;
    while (const std::optional<Batch> batch = Must(packed.streams[0]())) {
      EXPECT_TRUE(arrow::MakeArray(batch->columns[0])->Equals(expected_values->Slice(done, batch->rows))) << size;
      EXPECT_TRUE(arrow::MakeArray(batch->columns[1])->Equals(expected_kinds->Slice(done, batch->rows))) << size;
      done += batch->rows;
    }
    EXPECT_EQ(done, expected_kinds->length()) << size;
  }
}

}  // namespace
}  // namespace limno::paimon
