#include <filesystem>
#include <map>
#include <random>
#include <ranges>
#include <set>

#include <arrow/array/builder_primitive.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "limno/router.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {
namespace {

using ::testing::HasSubstr;

struct Row {
  int id;
  int part;
  int value;
};

Result<Routes> RouteRows(const Router& router, const std::vector<Row>& rows) {
  arrow::ArrayVector columns;
  for (const auto member : {&Row::value, &Row::id, &Row::part}) {
    arrow::Int64Builder builder;
    for (const Row& row : rows) Must(builder.Append(row.*member));
    columns.push_back(Must(builder.Finish()));
  }
  const auto fields = arrow::schema({{"v", arrow::int64()}, {"ID", arrow::int64()}, {"p", arrow::int64()}});
  ArrowArray batch;
  ArrowSchema schema;
  Must(arrow::ExportRecordBatch(*arrow::RecordBatch::Make(fields, std::ssize(rows), columns), &batch, &schema));
  return router.Route(&batch, &schema);
}

// Data, changelog and index files, from the table's directory.
std::set<std::string> WrittenFiles(const std::string& root) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string path = entry.path().string().substr(root.size() + 1);
    if (entry.is_regular_file() && (path.contains("bucket-") || path.starts_with("index/"))) paths.insert(path);
  }
  return paths;
}

struct Mode {
  std::string name;
  std::string key;
  std::string options;
};

class RoutedWriters : public ::testing::TestWithParam<Mode> {
 protected:
  std::vector<Row> RandomRows(int most_id) {
    std::vector<Row> rows(300);
    for (Row& row : rows) row = {static_cast<int>(random_() % most_id), static_cast<int>(random_() % 3), ++written_};
    return rows;
  }

  void Load(const std::vector<Row>& rows, int writers, bool overwrite, bool serialized) {
    const Routes routes = Must(RouteRows(*Must(table_.NewRouter(writers)), rows));
    EXPECT_EQ(Must(RouteRows(*Must(table_.NewRouter(writers)), rows)).writer, routes.writer);
    std::vector<std::string> shares(writers);
    if (overwrite) expected_.clear();
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [id, part, value] = rows[i];
      EXPECT_EQ(routes.partitions.at(routes.partition[i]), std::format("p={}", part));
      shares.at(routes.writer[i]) += std::format("({}, {}, {})", id, part, value);
      const std::string& key = GetParam().key;
      expected_[{key.empty() ? value : id, key == "id" ? 0 : part}] = std::format("{}, {}, {}", id, part, value);
    }
    EXPECT_GE(std::ranges::count_if(shares, [](const std::string& s) { return !s.empty(); }), std::min(writers, 2));

    CommitMessages messages;
    std::map<std::string, int> owners;
    for (int number = 0; number < writers; ++number) {
      const std::set<std::string> before = WrittenFiles(table_.location());
      CommitMessages own = Must(PrepareRows(
          table_, shares[number], {.overwrite = overwrite, .writer_number = number, .writer_count = writers}));
      messages.append_range(serialized ? Must(table_.ParseMessages(Must(table_.SerializeMessages(own)))) : own);
      for (const std::string& path : WrittenFiles(table_.location())) {
        if (!before.contains(path)) owners[path.substr(0, path.rfind('/'))] |= 1 << number;
      }
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      if (routes.bucket[i] == -1 || (overwrite && GetParam().name.starts_with("Dynamic"))) continue;
      const std::string bucket = routes.bucket[i] == -2 ? "postpone" : std::to_string(routes.bucket[i]);
      EXPECT_NE(owners[std::format("p={}/bucket-{}", rows[i].part, bucket)] & (1 << routes.writer[i]), 0);
    }
    const std::set<std::string> prepared = WrittenFiles(table_.location());
    Must(table_.Commit(messages));
    EXPECT_EQ(WrittenFiles(table_.location()), prepared);
    if (GetParam().name == "Postponed") Must(table_.Optimize());
    EXPECT_THAT(Must(ScanLines(table_)),
                ::testing::UnorderedElementsAreArray(Lines(std::from_range, expected_ | std::views::values)));
  }

  static std::string Definition() {
    return std::format("id INT, p INT, v INT {} partition by p with write-only=true {}",
                       GetParam().key.empty() ? "" : "primary key " + GetParam().key, GetParam().options);
  }

  TempDirectory directory_;
  Table table_ = Must(Table::Create(directory_ / "table", Must(ParseDefinition(Definition()))));
  std::mt19937 random_{7};
  int written_ = 0;
  std::map<std::pair<int, int>, std::string> expected_;
};

TEST_P(RoutedWriters, CommitTogetherAsTheirFilesStand) {
  Load(RandomRows(100), 3, false, false);
  Load(RandomRows(150), 1, false, false);
  Load(RandomRows(200), 4, false, false);
  Load(RandomRows(200), 2, false, true);
  Load(RandomRows(100), 5, true, false);
}

INSTANTIATE_TEST_SUITE_P(
    Modes, RoutedWriters,
    ::testing::Values(Mode{"Append", "", ""}, Mode{"BucketedAppend", "", "bucket=3 bucket-key=id"},
                      Mode{"Fixed", "id, p", "bucket=5 changelog-producer=input"},
                      Mode{"Mod", "id, p", "bucket=2 bucket-function.type=mod"},
                      Mode{"Dynamic", "id, p", "dynamic-bucket.target-row-num=20"},
                      Mode{"DynamicAtMost", "id, p", "dynamic-bucket.target-row-num=20 dynamic-bucket.max-buckets=2"},
                      Mode{"DynamicInitial", "id, p", "dynamic-bucket.initial-buckets=2"},
                      Mode{"CrossPartition", "id", "dynamic-bucket.target-row-num=20"},
                      Mode{"PostponedBatches", "id, p", "bucket=-2"},
                      Mode{"Postponed", "id, p", "bucket=-2 postpone.batch-write-fixed-bucket=false"}),
    [](const auto& mode) { return mode.param.name; });

TEST(Router, LimitsTheWritersThatAddBuckets) {
  const TempDirectory directory;
  const Table table = Must(Table::Create(
      directory / "table",
      Must(ParseDefinition("id INT, p INT, v INT primary key id with dynamic-bucket.initial-buckets=2"))));
  std::vector<Row> rows;
  rows.reserve(100);
  for (int id = 0; id < 100; ++id) rows.push_back({id, 0, 0});
  const Routes routes = Must(RouteRows(*Must(table.NewRouter(8)), rows));
  EXPECT_EQ(std::set(std::from_range, routes.writer).size(), 2);
  EXPECT_THAT(routes.bucket, ::testing::Each(-1));
  EXPECT_EQ(routes.partitions, Lines{""});
}

TEST(Router, RefusesBadInput) {
  const TempDirectory directory;
  const Table table =
      Must(Table::Create(directory / "table", Must(ParseDefinition("id TINYINT, p INT primary key id with bucket=2"))));
  EXPECT_THAT(ErrorText(table.NewRouter(0)), HasSubstr("at least one writer"));
  EXPECT_THAT(ErrorText(table.NewWriter({.writer_number = 2, .writer_count = 2})), HasSubstr("no writer 2 among 2"));
  const auto router = Must(table.NewRouter(2));
  EXPECT_THAT(ErrorText(RouteRows(*router, {{1, 0, 0}, {300, 0, 0}})), HasSubstr("row 2"));
  EXPECT_TRUE(Must(RouteRows(*router, {})).writer.empty());
}

}  // namespace
}  // namespace limno
