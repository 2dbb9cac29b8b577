// Commits by streams and by several writers, and splits and messages that go to another process.

#include <ranges>

#include <gmock/gmock.h>

#include "iceberg/table.h"
#include "model/value.h"
#include "support/iceberg_on_disk.h"
#include "table/records.h"

namespace limno {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

const ExpireOptions kAll{.older_than_millis = 0};

CommitResult Stream(const IcebergOnDisk& disk, int64_t identifier, const std::string& user = "job",
                    const WriteOptions& options = {}) {
  disk.clock->now += 1000;
  const CommitMessages messages = Must(PrepareRows(disk.table, std::format("({})", identifier), options));
  return Must(disk.table.Commit(messages, {user, identifier}));
}

Table Elsewhere(const IcebergOnDisk& disk) { return Must(Table::Open(disk.root, disk.context)); }

TEST(IcebergStreams, AnIdentifierCountsOnceAlsoAfterExpiry) {
  const IcebergOnDisk disk("v INT");
  EXPECT_FALSE(Stream(disk, 5).repeated);
  EXPECT_FALSE(Stream(disk, 3, "other").repeated);
  for (const bool expired : {false, true}) {
    disk.Write("(0)");
    if (expired) Must(disk.table.Expire(kAll));
    EXPECT_THAT(disk.SnapshotIds(), SizeIs(expired ? 1 : 3));
    const auto files = disk.Files();
    EXPECT_TRUE(Stream(disk, 5).repeated);
    EXPECT_TRUE(Stream(disk, 4).repeated);
    EXPECT_EQ(disk.Files(), files);
  }
  EXPECT_FALSE(Stream(disk, 4, "other").repeated);
  EXPECT_FALSE(Stream(disk, 6).repeated);
  EXPECT_THAT(disk.Rows(), ElementsAre("0", "0", "3", "4", "5", "6"));
}

TEST(IcebergStreams, ProgressFollowsRollbacksAndBranches) {
  const IcebergOnDisk disk("v INT");
  Stream(disk, 1);
  const int64_t start = disk.Write("(0)");
  Must(disk.table.Expire(kAll));
  Stream(disk, 2);
  Must(disk.table.Rollback(start));
  Must(disk.table.CreateRef({"side", Ref::Kind::kBranch}));
  EXPECT_TRUE(Stream(disk, 1, "job", {.branch = "side"}).repeated);
  EXPECT_FALSE(Stream(disk, 2, "job", {.branch = "side"}).repeated);
  Must(disk.table.FastForward("side"));
  Must(disk.table.DropRef("side", Ref::Kind::kBranch));
  disk.Write("(0)");
  Must(disk.table.Expire(kAll));
  EXPECT_TRUE(Stream(disk, 2).repeated);
  EXPECT_THAT(disk.Rows(), ElementsAre("0", "0", "1", "2"));
  EXPECT_FALSE(Must(disk.table.Definition()).options.contains("limno.committed.side"));
}

TEST(IcebergStreams, AReplayedOverwriteThatFoundNothingTakesNoLaterRows) {
  const IcebergOnDisk disk("v INT");
  const auto empty = [&] {
    return Must(disk.table.Commit(Must(Must(disk.table.NewWriter({.overwrite = true}))->Finish()), {"job", 1}));
  };
  empty();
  disk.Write("(1)");
  EXPECT_TRUE(empty().repeated);
  EXPECT_THAT(disk.Rows(), ElementsAre("1"));
}

TEST(IcebergMessages, AReplayLeavesTheCommittedFiles) {
  const IcebergOnDisk disk("id INT, p DECIMAL(20, 2), v STRING primary key id, p partition by p", {"(1, 0.5, a)"});
  const CommitMessages original = Must(PrepareRows(disk.table, "(1, 0.5, b) (2, -7, b)"));
  const std::string bytes = Must(disk.table.SerializeMessages(original));
  const Table other = Elsewhere(disk);
  EXPECT_TRUE(Must(other.Commit(Must(other.ParseMessages(bytes)), {"job", 1})).snapshot_id);
  EXPECT_TRUE(Must(other.Commit(Must(other.ParseMessages(bytes)), {"job", 1})).repeated);
  EXPECT_THAT(ErrorText(other.Commit(Must(other.ParseMessages(bytes)))), HasSubstr("committed before"));
  EXPECT_THAT(ErrorText(disk.table.Commit(original)), HasSubstr("committed before"));
  EXPECT_THAT(disk.Rows(), ElementsAre("1, 0.50, 'b'", "2, -7.00, 'b'"));
  EXPECT_THAT(disk.Rows({.filter = Col("id") == 2 && Col("p") < 0}), SizeIs(1));
}

TEST(IcebergMessages, CarryTheirOverwriteAndCanBeAborted) {
  const IcebergOnDisk disk("p INT partition by p", {"(1) (2) (3)"});
  const auto shipped = [&] {
    const auto messages = Must(PrepareRows(disk.table, "(2)", {.overwrite = true, .overwrite_where = Col("p") > 1}));
    return Must(disk.table.SerializeMessages(messages));
  };
  const auto files = disk.Files();
  const std::string aborted = shipped();
  Must(disk.table.Abort(Must(disk.table.ParseMessages(aborted))));
  EXPECT_EQ(disk.Files(), files);
  EXPECT_THAT(ErrorText(disk.table.Commit(Must(disk.table.ParseMessages(aborted)))), HasSubstr("was removed"));
  Must(disk.table.Commit(Must(disk.table.ParseMessages(shipped()))));
  EXPECT_THAT(disk.Rows(), ElementsAre("1", "2"));
}

TEST(IcebergSplits, ReadTheSameElsewhere) {
  for (const std::string version : {"2", "3"}) {
    const IcebergOnDisk disk(
        "id INT, p STRING, v INT primary key id, p partition by p with write.delete.mode=merge-on-read "
        "read.split.target-size=1 format-version=" +
            version,
        {"(1..4, a, 0) (1..2, b, 0)", "(2, a, 1) -D(1, b, 0)"});
    Must(disk.table.Delete(Col("id") == 3));
    Must(disk.table.Update(Col("id") == 4, {{"v", Operand(9)}}));
    const Table other = Elsewhere(disk);
    for (const bool changes : {false, true}) {
      ScanPlan plan = Must(disk.table.Plan({.filter = Col("v") < 99, .changes = changes}));
      const Lines expected = Must(ReadLines(disk.table, plan));
      EXPECT_THAT(expected, SizeIs(changes ? 12 : 4));
      for (auto& split : plan.splits) split = Must(other.ParseSplit(Must(disk.table.SerializeSplit(*split))));
      EXPECT_EQ(Must(ReadLines(other, plan)), expected);
      EXPECT_EQ(Must(ReadLinesBySplit(other, plan)), expected);
    }
  }
}

TEST(IcebergSplits, OtherBytesAreRefused) {
  const IcebergOnDisk disk("v INT", {"(1)"});
  const std::string bytes = Must(disk.table.SerializeSplit(*Must(disk.table.Plan()).splits[0]));
  for (size_t at = 0; at < bytes.size(); at += 3) {
    std::string damaged = bytes;
    damaged[at] ^= 0x40;
    EXPECT_FALSE(disk.table.ParseSplit(damaged).ok()) << at;
    EXPECT_FALSE(disk.table.ParseSplit(bytes.substr(0, at)).ok()) << at;
  }
  EXPECT_THAT(ErrorText(disk.table.ParseMessages(bytes)), HasSubstr("not a commit message"));
  EXPECT_THAT(ErrorText(IcebergOnDisk("v INT").table.ParseSplit(bytes)), HasSubstr("not for the table"));
}

Routes RoutesOf(const IcebergOnDisk& disk, const std::vector<int32_t>& ids) {
  const auto router = Must(iceberg::TableAt({disk.root, false, disk.context})->NewRouter(3));
  Batch batch{std::ssize(ids)};
  for (const Field& field : router->schema()) batch.columns.push_back(ToColumn(PointersTo(ids), field.type));
  return Must(router->Route(batch));
}

TEST(IcebergRouter, KeepsAPartitionWithOneWriterAndSpreadsOtherRows) {
  const Routes routes = RoutesOf(IcebergOnDisk("v STRING, id INT partition by truncate(10, id)"), {11, 25, 19});
  EXPECT_THAT(routes.partitions, ElementsAre("id_trunc=10", "id_trunc=20"));
  EXPECT_THAT(routes.partition, ElementsAre(0, 1, 0));
  EXPECT_EQ(routes.writer[0], routes.writer[2]);
  EXPECT_THAT(RoutesOf(IcebergOnDisk("id INT"), {7, 7, 7}).writer, ElementsAre(0, 1, 2));
}

TEST(IcebergRouter, RoutedUpsertsShareASnapshotAndStrayKeysStillHaveOneRow) {
  const IcebergOnDisk disk("id INT, v INT primary key id", {"(0..29, 9)"});
  const std::vector<int32_t> writers = RoutesOf(disk, {std::from_range, std::views::iota(0, 30)}).writer;
  const auto commit = [&](const std::string& stray) {
    CommitMessages messages;
    for (int32_t number = 0; number < 3; ++number) {
      std::string rows = stray;
      for (int id = 0; id < 30; ++id) rows += writers[id] == number ? std::format(" ({}, 0)", id) : "";
      messages.append_range(Must(PrepareRows(disk.table, Trim(rows), {.writer_number = number, .writer_count = 3})));
    }
    Must(disk.table.Commit(messages));
  };
  commit("");
  EXPECT_THAT(disk.SnapshotIds(), SizeIs(2));
  EXPECT_EQ(disk.Rows({.columns = {"v"}}), Lines(30, "0"));
  commit("(99, 0)");
  EXPECT_EQ(disk.Rows({.columns = {"v"}}), Lines(31, "0"));
}

}  // namespace
}  // namespace limno
