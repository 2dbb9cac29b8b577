#include <gmock/gmock.h>

#include "support/iceberg_on_disk.h"

namespace limno {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int64_t kDay = 86'400'000;
// Rows that are written at noon on 1970-01-11 stay if they are from after noon on 1970-01-09.
constexpr int64_t kNoon = (10 * kDay) + (kDay / 2);

std::string Expiring(const std::string& table, const std::string& options = "") {
  return table + " with data-expire.enabled=true data-expire.field=at data-expire.retention-time=2d " + options;
}

void WriteAtNoon(const IcebergOnDisk& disk, const Lines& writes) {
  disk.clock->now = kNoon - (1000 * std::ssize(writes));
  for (const std::string& rows : writes) disk.Write(rows);
}

TEST(DataExpiry, TakesEachTypeUpToItsLastOldValue) {
  const std::vector<std::array<std::string, 4>> cases = {
      {"TIMESTAMP", "", "'1970-01-09 12:00:00'", "'1970-01-09 12:00:00.000001'"},
      {"TIMESTAMP(9)", "format-version=3", "'1970-01-09 12:00:00'", "'1970-01-09 12:00:00.000000001'"},
      {"DATE", "", "1970-01-08", "1970-01-09"},
      {"BIGINT", "", "734400000", "734400001"},
      {"BIGINT", "data-expire.datetime-number-format=TIMESTAMP_S", "734399", "734400"},
      {"STRING", "", "1970-01-08", "1970-01-09"},
      {"STRING", "data-expire.datetime-string-pattern=yyyyMMdd", "19700108", "19700109"}};
  for (const auto& [type, options, old, young] : cases) {
    const IcebergOnDisk disk(Expiring("v INT, at " + type, "data-expire.level=file " + options));
    WriteAtNoon(disk,
                {std::format("(1, {})", old), std::format("(2, {})", young), std::format("(3, {}) (4, NULL)", old)});
    EXPECT_EQ(Must(disk.table.Expire()).rows, 1) << type;
    EXPECT_THAT(disk.Rows({.columns = {"v"}}), ElementsAre("2", "3", "4")) << type;
  }
}

TEST(DataExpiry, DropsWholePartitionsAndCanBeUndone) {
  const IcebergOnDisk disk(Expiring("p INT, at DATE partition by p"));
  WriteAtNoon(disk, {"(1, 1970-01-01) (2, 1970-01-01)", "(2, 1970-01-11)"});
  const auto files = disk.Files();
  EXPECT_THAT(Must(disk.table.Expire({.dry_run = true})).partitions, ElementsAre("p=1"));
  EXPECT_EQ(disk.Files(), files);
  const int64_t before = disk.SnapshotIds().back();
  EXPECT_THAT(Must(disk.table.Expire({.older_than_millis = 0})).partitions, ElementsAre("p=1"));
  EXPECT_THAT(disk.Rows({.columns = {"p"}}), ElementsAre("2", "2"));
  Must(disk.table.Rollback(before));
  EXPECT_THAT(disk.Rows(), SizeIs(3));
}

TEST(DataExpiry, UpkeepDoesNotAgeAnIdleTable) {
  const IcebergOnDisk disk(Expiring("at DATE"));
  WriteAtNoon(disk, {"(1970-01-10)", "(1970-01-11)"});
  disk.clock->now += 100 * kDay;
  EXPECT_TRUE(Must(disk.table.Optimize({.full = true})).snapshot_id);
  EXPECT_THAT(disk.Rows(), SizeIs(2));
  EXPECT_EQ(Must(disk.table.Expire({.keep_last = 9})).rows, 0);

  const IcebergOnDisk regrouped(Expiring("at DATE partition by at"));
  WriteAtNoon(regrouped, {"(1970-01-10)", "(1970-01-11)"});
  regrouped.clock->now += 100 * kDay;
  EXPECT_TRUE(Must(regrouped.table.Optimize({.rewrite_manifests = true})).snapshot_id);
  EXPECT_EQ(Must(regrouped.table.Expire()).rows, 0);

  Must(disk.table.Alter({SetOption{"data-expire.base-on-rule", "CURRENT_TIME"}}));
  EXPECT_EQ(Must(disk.table.Expire()).rows, 2);
  EXPECT_THAT(disk.Rows(), IsEmpty());
}

TEST(DataExpiry, StringsOfAnotherPatternStopIt) {
  const IcebergOnDisk disk(Expiring("at STRING", "data-expire.datetime-string-pattern=yyyyMMdd"));
  WriteAtNoon(disk, {"(1970-12-31)"});
  EXPECT_THAT(ErrorText(disk.table.Expire()), HasSubstr("1970-12-31"));
  EXPECT_THAT(disk.Rows(), SizeIs(1));
}

TEST(DataExpiry, BringsBackNoReplacedRow) {
  const IcebergOnDisk disk(Expiring("id INT, at DATE primary key id", "data-expire.level=file"));
  WriteAtNoon(disk, {"(1, 1970-01-11) (2, 1970-01-11)", "(1, 1970-01-01)"});
  EXPECT_EQ(Must(disk.table.Expire()).rows, 1);
  EXPECT_THAT(disk.Rows({.columns = {"id"}}), ElementsAre("2"));
}

}  // namespace
}  // namespace limno
