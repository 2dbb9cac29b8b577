// Commits that land while rows are on their way into buckets.

#include <map>
#include <random>
#include <ranges>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "faults/rig.h"
#include "limno/follower.h"

namespace limno {
namespace {

using ::testing::HasSubstr;

const std::string kSums = " merge-engine=aggregation fields.v.aggregate-function=sum ";
const std::string kMoving = "id INT, p INT, v INT primary key id partition by p ";

int64_t CountOf(const Rig& rig, int value) { return Must(rig.Rival().Count({.filter = Col("v") == value})); }

Lines ChangesSince(const Rig& rig, int64_t snapshot, const Expression& filter = {}) {
  const Table table = rig.Rival();
  const auto follower = Must(table.Follow({.filter = filter, .checkpoint = snapshot + 1}));
  Lines changes;
  while (std::optional<ScanPlan> plan = Must(follower->Next())) changes.append_range(Must(ReadLines(table, *plan)));
  return changes;
}

std::set<std::string> ChangelogDirectories(const Rig& rig) {
  std::set<std::string> directories;
  for (const std::string& path : rig.store->Paths()) {
    if (path.contains("/changelog-")) directories.insert(path.substr(0, path.rfind('/')));
  }
  return directories;
}

TEST(RowsWrittenAgain, CountOnceAndAreLoggedOnce) {
  for (const char* buckets :
       {"bucket=2", "dynamic-bucket.target-row-num=4", "bucket=-2 postpone.target-row-num-per-bucket=8"}) {
    SCOPED_TRACE(buckets);
    const Rig rig("id INT, v INT primary key id with changelog-producer=input" + kSums + buckets);
    const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1..10, 1) (1..10, 2)"));
    rig.Write("(11..50, 0) (1..10, 4)");
    rig.BeforeOurSnapshot([&] { rig.Write("(1..10, 8)"); });
    Must(rig.Ours().Commit(ours));
    EXPECT_EQ(CountOf(rig, 15), 10);
    EXPECT_EQ(Must(rig.Rival().Count()), 50);
    EXPECT_EQ(ChangesSince(rig, 0).size(), 80);
    EXPECT_EQ(ChangesSince(rig, 2, Col("id") == 3), (Lines{"3, 1, '+I', 3", "3, 2, '+I', 3"}));
    rig.ExpectTidy();
  }
}

TEST(RowsWrittenAgain, TakeTheirChangelogToTheNewBuckets) {
  const Rig rig("id INT, v INT primary key id with bucket=4 changelog-producer=input");
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1..20, 1) (1..20, 2)"));
  rig.Write("(1..20, 0)", {.overwrite = true});
  Must(rig.Rival().Rescale(1));
  Must(rig.Ours().Commit(ours));
  EXPECT_EQ(CountOf(rig, 2), 20);
  EXPECT_EQ(ChangesSince(rig, 0).size(), 40);
  EXPECT_EQ(ChangelogDirectories(rig), std::set{std::string(kLocation) + "/bucket-0"});
  rig.ExpectTidy();
}

TEST(ParsedMessages, KeepTheHashIndexWhole) {
  const Rig rig("id INT, v INT primary key id with dynamic-bucket.target-row-num=5", {"(1..10, 0)"});
  const Table table = rig.Ours();
  const std::string known_keys = Must(table.SerializeMessages(Must(PrepareRows(table, "(6..10, 1)"))));
  Must(rig.Rival().Truncate());
  rig.Write("(8..9, 2)");
  Must(table.Commit(Must(table.ParseMessages(known_keys))));
  EXPECT_EQ(CountOf(rig, 1), 5);
  rig.Write("(1..10, 3)");
  EXPECT_EQ(Must(table.Count()), 10);
}

TEST(CrossPartition, AKeyThatWentElsewhereMeanwhileIsAConflict) {
  for (const char* rows : {"(1, 1, 7)", "(1, 3, 7)", "-D(1, 1, 7)", "(2, 1, 7)"}) {
    SCOPED_TRACE(rows);
    const Rig rig(kMoving, {"(1, 1, 0)"});
    const CommitMessages ours = Must(PrepareRows(rig.Ours(), rows));
    rig.BeforeOurSnapshot([&] { rig.Write("(1, 2, 5) (2, 2, 5)"); });
    EXPECT_EQ(KindOfError(rig.Ours().Commit(ours)), ErrorKind::kConflict);
    EXPECT_EQ(rig.Rows(), (Lines{"1, 2, 5", "2, 2, 5"}));
    rig.ExpectTidy();
  }
}

TEST(CrossPartition, TwoMessagesCannotGiveAKeyTwoPartitions) {
  const Rig rig(kMoving);
  CommitMessages messages = Must(PrepareRows(rig.Ours(), "(1, 1, 0)"));
  messages.append_range(Must(PrepareRows(rig.Ours(), "(1, 2, 0)")));
  EXPECT_EQ(KindOfError(rig.Ours().Commit(messages)), ErrorKind::kConflict);
  rig.ExpectTidy();
}

TEST(CrossPartition, TheLaterCommitWinsKeysThatStayed) {
  const Rig rig(kMoving, {"(1, 1, 0) (2, 1, 0) (3, 1, 0)"});
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1, 1, 7) (2, 2, 7)"));
  rig.Write("(1, 1, 5) (2, 1, 5) (3, 3, 5)");
  Must(rig.Ours().Commit(ours));
  EXPECT_EQ(rig.Rows(), (Lines{"1, 1, 7", "2, 2, 7", "3, 3, 5"}));
  rig.ExpectTidy();
}

TEST(CrossPartition, AgreesWithAModelWhenItSpills) {
  Rig rig("id STRING, p INT, v INT primary key id partition by p with dynamic-bucket.target-row-num=2000");
  rig.context = Context({.threads = 2, .memory_limit = 1 << 20, .file_system = rig.store});
  std::mt19937 random(5);
  std::map<std::string, std::string> model;
  for (int round = 0; round < 2; ++round) {
    std::string rows;
    for (int i = 0; i < 12'000; ++i) {
      const std::string id = std::format("key {}", random() % 9000);
      const auto partition = random() % 3;
      const bool deletes = random() % 10 == 0;
      rows += std::format("{}('{}', {}, {})", deletes ? "-D" : "+I", id, partition, i);
      model[id] = std::format("'{}', {}, {}", id, partition, i);
      if (deletes) model.erase(id);
    }
    Must(WriteRows(rig.Ours(), rows));
    Lines expected(std::from_range, model | std::views::values);
    std::ranges::sort(expected);
    EXPECT_TRUE(rig.Rows() == expected);
  }
}

TEST(Rescale, LosesNoCommitThatLandsMeanwhile) {
  for (const char* vectors : {"false", "true"}) {
    const Rig rig(std::string("id INT, v INT primary key id with bucket=2 deletion-vectors.enabled=") + vectors + kSums,
                  {"(1..20, 1)"});
    rig.BeforeOurSnapshot([&] { rig.Write("(11..30, 2)"); });
    Must(rig.Ours().Rescale(3));
    EXPECT_EQ(Must(rig.Rival().Info()).buckets, 3);
    for (const int value : {1, 2, 3}) EXPECT_EQ(CountOf(rig, value), 10);
    rig.ExpectTidy();
  }
}

TEST(Rescale, GivesUpWhenThePartitionNeverRests) {
  const Rig rig("id INT, v INT primary key id with bucket=2", {"(1..20, 0)"});
  int round = 0;
  rig.watched->before = [&](const FileOperation& operation) {
    if (operation.CreatesSnapshot()) rig.Write(std::format("(1..20, {})", ++round));
    return Status{};
  };
  EXPECT_THAT(ErrorText(rig.Ours().Rescale(3)), HasSubstr("keeps changing"));
  EXPECT_EQ(CountOf(rig, round), 20);
  EXPECT_EQ(Must(rig.Rival().Definition()).options.at("bucket"), "2");
  rig.ExpectTidy();
}

const std::string kPostponed = "id INT, v INT primary key id with bucket=-2 postpone.batch-write-fixed-bucket=false ";

TEST(PostponedRows, TheLaterCommitWinsWhoeverWroteFirst) {
  const Rig rig(kPostponed);
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1, 2)"));
  rig.clock->now += 60'000;
  Must(WriteRows(rig.Ours(), "(1, 1)"));
  Must(rig.Ours().Commit(ours));
  Must(rig.Ours().Optimize());
  EXPECT_EQ(rig.Rows(), Lines{"1, 2"});
}

TEST(PostponedRows, ArePlacedOnce) {
  const Rig rig(kPostponed + kSums, {"(1..9, 1)"});
  rig.BeforeOurSnapshot([&] {
    rig.Write("(1..9, 2)");
    Must(rig.Rival().Optimize());
    rig.Write("(1..9, 4)");
  });
  Must(rig.Ours().Optimize());
  Must(rig.Ours().Optimize());
  EXPECT_EQ(CountOf(rig, 7), 9);
  rig.ExpectTidy();
}

TEST(PostponedRows, GoToTheBucketsThatTheirPartitionGotMeanwhile) {
  const Rig rig(kPostponed + "postpone.default-bucket-num=2", {"(1..20, 1)"});
  rig.BeforeOurSnapshot([&] {
    Must(rig.Rival().Alter(
        {SetOption{"postpone.batch-write-fixed-bucket", "true"}, SetOption{"postpone.default-bucket-num", "5"}}));
    rig.Write("(1..20, 2)");
  });
  Must(rig.Ours().Optimize());
  Must(rig.Ours().Optimize());
  EXPECT_EQ(Must(rig.Rival().Count()), 20);
  EXPECT_EQ(CountOf(rig, 1), 20);
  rig.ExpectTidy();
}

}  // namespace
}  // namespace limno
