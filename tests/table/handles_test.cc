// What the public headers promise about catalogs, lifetimes, progress and cancellation, on a real disk.

#include <algorithm>

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <gtest/gtest.h>

#include "limno/catalog.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {
namespace {

class Handles : public testing::Test {
 protected:
  void SetUp() override {
    const Table table = Must(Table::Create(directory_.path(), definition_));
    Must(WriteRows(table, KeyRange(0, 3000, "old")));
    Must(WriteRows(table, KeyRange(2000, 4000, "new")));
  }

  Table Open(const Context& context = Context({.threads = 3})) const {
    return Must(Table::Open(directory_.path(), context));
  }

  static std::shared_ptr<arrow::RecordBatchReader> Scan(const Table& table) {
    ArrowArrayStream stream = Must(table.Scan());
    return Must(arrow::ImportRecordBatchReader(&stream));
  }

  TempDirectory directory_;
  TableDefinition definition_ = Must(ParseDefinition("id INT, v STRING primary key id with bucket=16"));
};

TEST_F(Handles, AStreamOutlivesItsTableAndKeepsItsSnapshot) {
  const auto reader = Scan(Open());
  Must(WriteRows(Open(), "(1, alone)", {.overwrite = true}));
  int64_t rows = 0;
  for (const auto& batch : Must(reader->ToRecordBatches())) rows += batch->num_rows();
  EXPECT_EQ(rows, 4000);
}

TEST_F(Handles, ABatchOutlivesAStreamThatIsReleasedEarly) {
  const std::shared_ptr<arrow::RecordBatch> batch = Must(Scan(Open())->Next());
  EXPECT_GT(batch->num_rows(), 0);
  EXPECT_TRUE(batch->ValidateFull().ok());
}

TEST_F(Handles, AWriterOutlivesItsTable) {
  const std::unique_ptr<Writer> writer = Must(StartWriting(Open(), "(4000, last)"));
  Must(Open().Commit(Must(writer->Finish())));
  EXPECT_EQ(Must(Open().Count()), 4001);
}

TEST_F(Handles, AnErrorEndsAWriter) {
  const std::unique_ptr<Writer> writer = Must(StartWriting(Open(), "(4000, last)"));
  ArrowArrayStream other_columns = Must(Open().Scan({.columns = {"v"}}));
  EXPECT_EQ(writer->Write(&other_columns).error().kind, ErrorKind::kInvalid);
  EXPECT_EQ(other_columns.release, nullptr);
  EXPECT_EQ(writer->Finish().error().kind, ErrorKind::kInvalid);
}

TEST_F(Handles, MessagesCommitOnlyToTheirOwnTable) {
  const TempDirectory elsewhere;
  const Table other = Must(Table::Create(elsewhere.path(), definition_));
  EXPECT_EQ(other.Commit(Must(PrepareRows(Open(), "(1, lost)"))).error().kind, ErrorKind::kInvalid);
  EXPECT_TRUE(Must(other.History()).empty());
}

TEST_F(Handles, CancellingFailsARunningScanAndLaterCalls) {
  const Context context({.threads = 1});
  const Table table = Open(context);
  const auto reader = Scan(table);
  Must(reader->Next());
  context.Cancel();
  EXPECT_TRUE(reader->ToRecordBatches().status().message().contains("cancelled"));
  EXPECT_EQ(table.Count().error().kind, ErrorKind::kCancelled);
}

TEST_F(Handles, OptimizeReportsItsProgressAndItsFiles) {
  const TableInfo before = Must(Open().Info());
  std::vector<int64_t> steps;
  const auto progress = [&](int64_t done, int64_t total) {
    steps.push_back(done);
    EXPECT_EQ(total, 5000);
  };
  const OptimizeResult result = Must(Open().Optimize({.full = true, .progress = progress}));
  ASSERT_FALSE(steps.empty());
  EXPECT_TRUE(std::ranges::is_sorted(steps));
  EXPECT_EQ(steps.back(), 5000);
  EXPECT_EQ(std::pair(result.files_before, result.bytes_before), std::pair(int64_t{32}, before.bytes));
  EXPECT_EQ(std::pair(result.files_after, result.bytes_after), std::pair(int64_t{16}, Must(Open().Info()).bytes));
}

TEST(Catalog, FindsTablesByName) {
  const TempDirectory warehouse;
  const Catalog catalog = Must(Catalog::Open(warehouse.path()));
  const TableDefinition definition = Must(ParseDefinition("id INT"));
  Must(WriteRows(Must(catalog.CreateTable("shop.orders", definition)), "(1)"));
  Must(catalog.CreateTable("bank.loans", definition));

  EXPECT_EQ(Must(catalog.ListTables()), (Lines{"bank.loans", "shop.orders"}));
  EXPECT_EQ(Must(catalog.Locate("shop.orders")), warehouse / "shop.db/orders");
  EXPECT_EQ(Must(ScanLines(Must(catalog.OpenTable("shop.orders")))), Lines{"1"});
  EXPECT_EQ(catalog.CreateTable("shop.orders", definition).error().kind, ErrorKind::kAlreadyExists);
  EXPECT_EQ(catalog.OpenTable("shop.items").error().kind, ErrorKind::kNotFound);
  for (const char* name : {"", "shop.", "shop.a/b", "a.b.c", ".."}) {
    EXPECT_EQ(catalog.Locate(name).error().kind, ErrorKind::kInvalid) << name;
  }
}

}  // namespace
}  // namespace limno
