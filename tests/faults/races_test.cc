// Writers and compactions that overlap in time. The order of commits decides.

#include <algorithm>
#include <thread>

#include <gtest/gtest.h>

#include "faults/rig.h"

namespace limno {
namespace {

const std::string kFixed = "id INT, v STRING primary key id with bucket=1 ";
const std::string kDynamic = "id INT, v STRING primary key id with dynamic-bucket.target-row-num=50 ";

int64_t CountOf(const Rig& rig, const std::string& value) {
  return Must(rig.Rival().Count({.filter = Col("v") == value}));
}

TEST(TwoWriters, TheLaterCommitWinsEveryKey) {
  for (const std::string& definition : {kFixed, kDynamic}) {
    const Rig rig(definition, {"(1, base) (5, base)"});
    const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1, ours) (2, ours) -D(3, ours)"));
    rig.Write("(4, theirs) (3, theirs) -D(2, theirs) (1, theirs)");
    Must(rig.Ours().Commit(ours));
    ExpectRowsForGood(rig, {"1, 'ours'", "2, 'ours'", "4, 'theirs'", "5, 'base'"});
  }
}

TEST(TwoWriters, TheLaterCommitWinsWhenItHasToRetry) {
  for (const std::string& definition : {kFixed, kDynamic}) {
    const Rig rig(definition);
    const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1, ours) (2, ours)"));
    rig.Write("(2, first) (1, first)");
    rig.BeforeOurSnapshot([&] { rig.Write("(3, second) (4, second) (2, second) (1, second)"); });
    Must(rig.Ours().Commit(ours));
    ExpectRowsForGood(rig, {"1, 'ours'", "2, 'ours'", "3, 'second'", "4, 'second'"});
  }
}

TEST(TwoWriters, ARunningStreamingJobKeepsItsPartitions) {
  const Rig rig("p INT, id INT, v STRING primary key p, id partition by p", {"(1, 1, job)", "(1, 2, job)"});
  rig.PassOffAsAJob();
  const auto write = [&](const std::string& rows) { return rig.Ours().Commit(Must(PrepareRows(rig.Ours(), rows))); };
  rig.clock->now = 11 * 60'000;
  EXPECT_TRUE(ErrorText(write("(1, 1, ours)")).contains("streaming writer \"flink-7\""));
  Must(write("(2, 1, ours)"));
  rig.clock->now = 13 * 60'000;
  Must(write("(1, 2, ours)"));
  ExpectRowsForGood(rig, {"1, 1, 'job'", "1, 2, 'ours'", "2, 1, 'ours'"});
}

TEST(TwoWriters, ARunningStreamingJobKeepsItsDeletionVectors) {
  const Rig rig(kFixed + "deletion-vectors.enabled=true write-only=true", {"(1, job)", "(2, job)"});
  rig.PassOffAsAJob();
  rig.clock->now = 11 * 60'000;
  Must(rig.Ours().Alter({SetOption{"write-only", "false"}}));
  EXPECT_TRUE(ErrorText(rig.Ours().Optimize({.full = true})).contains("streaming writer \"flink-7\""));
  Must(rig.Ours().Alter({SetOption{"write-only", "true"}}));
  Must(rig.Ours().Optimize({.full = true}));
  ExpectRowsForGood(rig, {"1, 'job'", "2, 'job'"});
}

TEST(TwoWriters, TheLaterMessageOfOneCommitWins) {
  for (const std::string& definition : {kFixed, kDynamic + "dynamic-bucket.target-row-num=1"}) {
    const Rig rig(definition);
    const CommitMessages last = Must(PrepareRows(rig.Ours(), "(1, last) (2, last)"));
    CommitMessages messages = Must(PrepareRows(rig.Rival(), "(3, first) (2, first) (1, first)"));
    messages.append_range(last);
    EXPECT_EQ(Must(rig.Ours().Commit(messages)).snapshot_id, 1);
    ExpectRowsForGood(rig, {"1, 'last'", "2, 'last'", "3, 'first'"});
  }
}

TEST(TwoWriters, TheSequenceFieldOutranksTheOrderOfCommits) {
  const Rig rig(kFixed + "sequence.field=v");
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1, a) (2, c)"));
  rig.Write("(1, b) (2, b)");
  Must(rig.Ours().Commit(ours));
  ExpectRowsForGood(rig, {"1, 'b'", "2, 'c'"});
}

TEST(TwoWriters, ARowWinsOverAnEarlierCommitThatWasCompacted) {
  const Rig rig(kFixed);
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), "(1, ours) (2, ours)"));
  rig.Write("(1, theirs) (2, theirs) (3, theirs)");
  rig.Write("-D(2, theirs) (1, theirs)");
  Must(rig.Rival().Optimize({.full = true}));
  Must(rig.Ours().Commit(ours));
  ExpectRowsForGood(rig, {"1, 'ours'", "2, 'ours'", "3, 'theirs'"});
}

TEST(TwoWriters, AnOverwriteReplacesWhatCameBeforeItsCommit) {
  for (const std::string& definition : {kFixed, kDynamic, std::string("id INT, v STRING")}) {
    const Rig rig(definition, {"(1, base)"});
    const CommitMessages after = Must(PrepareRows(rig.Rival(), "(4, after)"));
    rig.BeforeOurSnapshot([&] { rig.Write("(2, before)"); });
    Must(WriteRows(rig.Ours(), "(3, ours)", {.overwrite = true}));
    Must(rig.Rival().Commit(after));
    ExpectRowsForGood(rig, {"3, 'ours'", "4, 'after'"});
  }
}

TEST(TwoWriters, ANewKeyGetsOneDynamicBucket) {
  const Rig rig(kDynamic, {KeyRange(0, 120, "base")});
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), KeyRange(100, 400, "ours")));
  rig.Write(KeyRange(300, 500, "theirs") + KeyRange(200, 300, "theirs"));
  Must(rig.Ours().Commit(ours));
  EXPECT_EQ(CountOf(rig, "base"), 100);
  EXPECT_EQ(CountOf(rig, "ours"), 300);
  EXPECT_EQ(CountOf(rig, "theirs"), 100);
  EXPECT_EQ(rig.files.IndexedKeys(), 500);

  // Compaction leaves the index alone, and the next writer finds every key in it.
  const std::string index = rig.files.SnapshotField(rig.files.LatestSnapshot(), "indexManifest");
  ExpectRowsForGood(rig, rig.Rows());
  EXPECT_EQ(rig.files.SnapshotField(rig.files.LatestSnapshot(), "indexManifest"), index);
  rig.Write(KeyRange(250, 500, "last") + KeyRange(0, 250, "last"));
  EXPECT_EQ(Must(rig.Rival().Count()), 500);
  EXPECT_EQ(CountOf(rig, "last"), 500);
}

TEST(TwoWriters, AKeyNeverGetsTwoBucketsWhenTheirNumberChanges) {
  const Rig rig(kFixed, {KeyRange(0, 9, "base")});
  const CommitMessages ours = Must(PrepareRows(rig.Ours(), KeyRange(0, 9, "ours")));
  rig.files.SetOption("bucket", "4");
  rig.Write(KeyRange(0, 9, "theirs"), {.overwrite = true});
  const Result<CommitResult> result = rig.Ours().Commit(ours);
  EXPECT_TRUE(result.ok() || result.error().kind == ErrorKind::kConflict) << ErrorText(result);
  EXPECT_EQ(Must(rig.Rival().Count()), 9);
  EXPECT_EQ(CountOf(rig, result.ok() ? "ours" : "theirs"), 9);
  rig.ExpectTidy();
}

TEST(TwoWriters, RowsCommitWhenTheirCompactionLoses) {
  const Rig rig(kFixed + "num-sorted-run.compaction-trigger=3", {"(1, base) (2, base)", "(3, base)"});
  rig.watched->before = Once([](const FileOperation& operation) { return operation.contents.contains("COMPACT"); },
                             [&](const FileOperation&) {
                               Must(rig.Rival().Optimize({.full = true}));
                               return Status();
                             });
  EXPECT_TRUE(Must(WriteRows(rig.Ours(), "(1, ours)")).snapshot_id);
  EXPECT_EQ(rig.Kinds(), "APPEND, APPEND, APPEND, COMPACT");
  ExpectRowsForGood(rig, {"1, 'ours'", "2, 'base'", "3, 'base'"});
}

class LateCompaction : public testing::TestWithParam<const char*> {
 protected:
  Result<OptimizeResult> OptimizeWhile(std::function<void()> rival) const {
    rig_.BeforeOurSnapshot(std::move(rival));
    return rig_.Ours().Optimize({.full = true});
  }

  Rig rig_{std::string("p INT, id INT ") + GetParam(), {"(1, 1) (1, 3) (2, 1) (2, 3)", "(1, 2) (2, 2)"}};
};

INSTANTIATE_TEST_SUITE_P(, LateCompaction, testing::Values("primary key p, id partition by p", "partition by p"),
                         [](const auto& info) { return info.index == 0 ? "Keyed" : "Append"; });

TEST_P(LateCompaction, KeepsARowThatCameMeanwhile) {
  EXPECT_EQ(Must(OptimizeWhile([&] { rig_.Write("(1, 4)"); })).snapshot_id, 4);
  ExpectRowsForGood(rig_, {"1, 1", "1, 2", "1, 3", "1, 4", "2, 1", "2, 2", "2, 3"});
}

TEST_P(LateCompaction, LosesToAnotherOfTheSameFiles) {
  const Lines rows = rig_.Rows();
  EXPECT_EQ(Must(OptimizeWhile([&] { Must(rig_.Rival().Optimize({.full = true})); })).snapshot_id, std::nullopt);
  EXPECT_EQ(rig_.Kinds(), "APPEND, APPEND, COMPACT");
  ExpectRowsForGood(rig_, rows);
}

TEST_P(LateCompaction, BringsBackNoOverwrittenRow) {
  Must(OptimizeWhile([&] { rig_.Write("(1, 9)", {.overwrite = true}); }));
  EXPECT_EQ(Must(rig_.Rival().Info()).data_files, 2);
  ExpectRowsForGood(rig_, {"1, 9", "2, 1", "2, 2", "2, 3"});
}

TEST_P(LateCompaction, GivesUpCleanlyWhenItAlwaysLoses) {
  rig_.watched->before = [&](const FileOperation& operation) {
    if (operation.CreatesSnapshot()) {
      rig_.Write("(1, 1) (1, 3) (2, 1) (2, 3)", {.overwrite = true});
      rig_.Write("(1, 2) (2, 2)");
    }
    return Status();
  };
  const Lines rows = rig_.Rows();
  EXPECT_EQ(KindOfError(rig_.Ours().Optimize({.full = true})), ErrorKind::kConflict);
  rig_.ExpectTidy();
  EXPECT_TRUE(Must(OptimizeWhile([] {})).snapshot_id);
  ExpectRowsForGood(rig_, rows);
}

// Other engines read the files of a level as one run, without merging them.
TEST(LateLevel, TakesNoFileThatOverlapsAnother) {
  const std::string definition = kFixed + "write-only=true";
  const Rig rig(definition, {"(1, a) (9, a)"});
  const Rig donor(definition, {"(5, b)"});
  Must(donor.Rival().Optimize({.full = true}));
  rig.BeforeOurSnapshot([&] { rig.CommitFilesOf(donor); });
  Must(rig.Ours().Optimize({.full = true}));
  EXPECT_EQ(rig.files.DataFiles().size(), 1U);
  ExpectRowsForGood(rig, {"1, 'a'", "5, 'b'", "9, 'a'"});
}

TEST(DroppedDelete, StillHidesAnOlderRowThatArrivesMeanwhile) {
  const std::string definition = kFixed + "write-only=true";
  const Rig rig(definition, {"(1, a) (2, a) (3, a)", "-D(2, a) -D(7, a)"});
  rig.BeforeOurSnapshot([&] { rig.CommitFilesOf(Rig(definition, {"(7, older) (8, older)"})); });
  Must(rig.Ours().Optimize({.full = true}));
  ExpectRowsForGood(rig, {"1, 'a'", "3, 'a'", "8, 'older'"});
}

TEST(DroppedDelete, StillHidesARowWithAnOlderSequenceFieldThatArrivesMeanwhile) {
  const Rig rig(kFixed + "sequence.field=v", {"(1, m) (2, m)", "-D(2, n)"});
  rig.BeforeOurSnapshot([&] { rig.Write("(2, a)"); });
  Must(rig.Ours().Optimize({.full = true}));
  ExpectRowsForGood(rig, {"1, 'm'"});
}

TEST(DroppedDelete, DoesNotHideALaterCommit) {
  const Rig rig(kFixed, {"(1, a) (2, a)"});
  const CommitMessages slow = Must(PrepareRows(rig.Rival(), "(2, slow)"));
  rig.Write("(3, a) -D(2, a)");
  rig.BeforeOurSnapshot([&] { Must(rig.Rival().Commit(slow)); });
  Must(rig.Ours().Optimize({.full = true}));
  ExpectRowsForGood(rig, {"1, 'a'", "2, 'slow'", "3, 'a'"});
}

// Runs `work` on several threads, each with its own context and handle, against a table on disk.
Table RunTogether(const TempDirectory& directory, const std::string& definition, int workers,
                  const std::function<Status(const Table&, int worker)>& work) {
  Table table = Must(Table::Create(directory.path(), Must(ParseDefinition(definition))));
  std::vector<std::jthread> threads;
  threads.reserve(workers);
  for (int worker = 0; worker < workers; ++worker) {
    threads.emplace_back([&, worker] {
      EXPECT_EQ(ErrorText(work(Must(Table::Open(directory.path(), Context({.threads = 1}))), worker)), "succeeded");
    });
  }
  return table;
}

TEST(ManyWriters, AllAppendsLandInOneUnbrokenHistory) {
  constexpr int kWorkers = 8;
  constexpr int kCommits = 50;
  const TempDirectory directory;
  const Table table = RunTogether(directory, "id INT, v INT", kWorkers, [](const Table& own, int worker) -> Status {
    for (int id = worker * kCommits; id < (worker + 1) * kCommits; ++id)
      LIMNO_TRY(WriteRows(own, KeyRange(id, id + 1, "0")));
    return {};
  });
  Lines rows;
  for (int id = 0; id < kWorkers * kCommits; ++id) rows.push_back(std::to_string(id) + ", 0");
  std::ranges::sort(rows);
  EXPECT_EQ(Must(ScanLines(table)), rows);
  int64_t id = 0;
  int64_t appends = 0;
  for (const SnapshotInfo& snapshot : Must(table.History())) {
    appends += snapshot.kind == "APPEND" ? 1 : 0;
    ASSERT_EQ(snapshot.id, ++id);
    ASSERT_EQ(snapshot.stored_rows, appends);
  }
  EXPECT_EQ(appends, kWorkers * kCommits);
}

TEST(ManyWriters, EachUpsertWinsWholeInItsSnapshot) {
  constexpr int kKeys = 12;
  const TempDirectory directory;
  const std::string definition = kDynamic + "dynamic-bucket.target-row-num=5";
  RunTogether(directory, definition, 4, [](const Table& own, int worker) -> Status {
    for (int round = 0; round < 10; ++round) {
      const std::string value = std::to_string(worker) + "/" + std::to_string(round);
      const int first = worker * 3;
      LIMNO_TRY(WriteRows(own, KeyRange(first, kKeys, value) + KeyRange(0, first, value)));
    }
    return {};
  });
  const Table table = Must(Table::Open(directory.path()));
  std::set<std::string> winners;
  for (const SnapshotInfo& snapshot : Must(table.History())) {
    const Lines values = Must(ScanLines(table, {.columns = {"v"}, .snapshot = snapshot.id}));
    ASSERT_EQ(values, Lines(kKeys, values.at(0)));
    ASSERT_EQ(winners.insert(values[0]).second, snapshot.kind == "APPEND");
  }
  EXPECT_EQ(winners.size(), 40U);
}

}  // namespace
}  // namespace limno
