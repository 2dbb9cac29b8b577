// Tables in awkward shapes, tight memory, and work that is given up.

#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include "faults/rig.h"

namespace limno {
namespace {

const std::string kByHand = "id INT, v STRING primary key id with bucket=1 write-only=true ";

std::multiset<int64_t> Levels(const Rig& rig) {
  std::multiset<int64_t> levels;
  for (const PaimonFiles::DataFile& file : rig.files.DataFiles()) levels.insert(file.level);
  return levels;
}

// The rows `first` to `end - 1` with values that do not compress, so that a file's size follows its rows.
std::string Bulk(int first, int end) {
  std::string rows;
  for (int key = first; key < end; ++key) {
    rows += KeyRange(key, key + 1, std::to_string(std::hash<std::string>()(std::to_string(key))));
  }
  return rows;
}

Lines Lookup(const Rig& rig, const Expression& filter) {
  const ScanPlan plan = Must(rig.Rival().Plan({.filter = filter}));
  Lines rows = Must(ReadLinesBySplit(rig.Rival(), plan));
  EXPECT_EQ(Must(rig.Rival().Count(plan.options)), std::ssize(rows));
  return rows;
}

TEST(Splits, KeepOverlappingFilesTogether) {
  const Rig rig(kByHand + "source.split.target-size=1", {"(7, a)", "(7, b)", "(7, c)", "(9, d)"});
  EXPECT_EQ(Must(rig.Rival().Plan()).splits.size(), 2U);
  EXPECT_EQ(Lookup(rig, {}), (Lines{"7, 'c'", "9, 'd'"}));
}

TEST(Levels, AreMergedWithoutLevelZeroAndKeepDeletesAboveOldRows) {
  const Rig rig(kByHand + "source.split.target-size=1 num-sorted-run.compaction-trigger=3 num-levels=6",
                {"(7, a) (8, a)" + Bulk(100, 9000)});
  Must(rig.Rival().Optimize({.full = true}));
  for (const std::string& rows : {"(7, b) -D(8, b)" + Bulk(100, 1000), std::string("(7, c)")}) {
    rig.Write(rows);
    rig.Write(rows);
    Must(rig.Rival().Optimize());
  }
  ASSERT_EQ(Levels(rig), (std::multiset<int64_t>{3, 4, 5}));
  EXPECT_EQ(Lookup(rig, Col("id") < 100), Lines{"7, 'c'"});
  EXPECT_EQ(Lookup(rig, Col("v").In({"a", "b"})), Lines());
  const Lines rows = Lookup(rig, {});
  EXPECT_EQ(rows.size(), 8901U);
  Must(rig.Rival().Optimize({.full = true}));
  EXPECT_EQ(rig.Rows(), rows);
}

// Two writers of another engine may give one key the same sequence number.
void ExpectWinner(const Rig& rig, const Lines& winner) {
  for (const PaimonFiles::DataFile& file : rig.files.DataFiles()) ASSERT_EQ(file.max_sequence, 0);
  EXPECT_EQ(rig.Rows(), winner);
  EXPECT_EQ(Must(ScanLines(rig.Rival(), {.ordered = true})), winner);
  EXPECT_EQ(Lookup(rig, Col("id") == 1), winner);
  Must(rig.Rival().Optimize({.full = true}));
  EXPECT_EQ(rig.Rows(), winner);
}

TEST(EqualSequenceNumbers, AnAddBeatsARetraction) {
  for (const auto& [first, second] : {std::pair("(1, added)", "-D(1, gone)"), std::pair("-D(1, gone)", "(1, added)")}) {
    const Rig rig(kByHand, {first});
    rig.CommitFilesOf(Rig(kByHand, {second}));
    ExpectWinner(rig, {"1, 'added'"});
  }
}

TEST(EqualSequenceNumbers, TheLowerLevelWins) {
  const Rig rig(kByHand, {"(1, old)"});
  Must(rig.Rival().Optimize({.full = true}));
  rig.CommitFilesOf(Rig(kByHand, {"(1, new)"}));
  ExpectWinner(rig, {"1, 'new'"});
}

TEST(EqualSequenceNumbers, EveryReadAndCompactionAgreeWithinLevelZero) {
  const Rig rig(kByHand, {"(1, a)"});
  for (const char* rows : {"(1, b)", "(1, c)", "(1, d)"}) rig.CommitFilesOf(Rig(kByHand, {rows}));
  const Lines winner = rig.Rows();
  ASSERT_EQ(winner.size(), 1U);
  ExpectWinner(rig, winner);
}

TEST(IdleTable, SettlesAndThenWritesNothing) {
  constexpr int kRowsPerFile = 2000;
  const int64_t file_bytes = Must(Rig(kByHand, {Bulk(0, kRowsPerFile)}).Rival().Info()).bytes;
  for (const std::string& definition : {kByHand, std::string("id INT, v STRING with write-only=true ")}) {
    const Rig rig(definition);
    for (int file = 0; file < 6; ++file) rig.Write(Bulk(file * kRowsPerFile, (file + 1) * kRowsPerFile));
    for (int key = -100; key < 0; ++key) rig.Write(Bulk(key, key + 1));
    rig.files.SetOption("target-file-size", std::to_string(file_bytes * 10 / 9));
    const Lines rows = rig.Rows();
    for (int round = 0; round < 10; ++round) {
      rig.watched->before = [round](const FileOperation& operation) {
        EXPECT_FALSE(round >= 3 && operation.Changes()) << operation.Describe();
        return Status();
      };
      Must(rig.Ours().Optimize());
    }
    EXPECT_LE(rig.files.DataFiles().size(), 8U);
    EXPECT_EQ(rig.Rows(), rows);
  }
}

TEST(Manifests, StayFewOverManyCommits) {
  for (const char* definition : {"id INT, v INT", "id INT, v INT primary key id with bucket=2"}) {
    const Rig rig(definition);
    for (int id = 0; id < 100; ++id) {
      rig.Write(KeyRange(id, id + 1, "0"));
      ASSERT_LE(rig.files.Manifests().size(), 31U);
    }
    EXPECT_EQ(rig.Rows().size(), 100U);
    EXPECT_EQ(Must(rig.Rival().Info()).data_files, std::ssize(rig.files.DataFiles()));
    rig.ExpectTidy();
  }
}

TEST(OpenFiles, StayFewWhenRunsHaveManySmallFiles) {
  const Rig rig(kByHand, {"(0, first) (9, last)"});
  rig.files.SetOption("target-file-size", "1");
  for (int run = 0; run < 250; ++run) rig.Write(KeyRange(1, 5, std::to_string(run)));
  int most = 0;
  rig.watched->before = [&](const FileOperation&) {
    most = std::max<int>(most, rig.watched->open_inputs);
    return Status();
  };
  const Lines rows{"0, 'first'", "1, '249'", "2, '249'", "3, '249'", "4, '249'", "9, 'last'"};
  EXPECT_EQ(Must(ScanLines(rig.Ours())), rows);
  EXPECT_EQ(Must(ScanLines(rig.Ours(), {.ordered = true})), rows);
  EXPECT_GT(most, 1);
  EXPECT_LE(most, 512);
}

class TightMemory : public testing::Test {
 protected:
  Table Open(const std::string& spill_directory) const {
    const ContextOptions options{
        .threads = 2, .memory_limit = 256 << 10, .temp_directory = spill_directory, .file_system = rig_.store};
    return Must(Table::Open(kLocation, Context(options)));
  }

  // The job must spill: with nowhere to do so it fails cleanly, and otherwise it leaves no spill file.
  void ExpectToSpill(const std::function<std::string(const Table&)>& job) const {
    const std::string unusable = directory_ / "a-file";
    std::ofstream(unusable).put('x');
    const std::set<std::string> paths = rig_.store->Paths();
    const std::string error = job(Open(unusable));
    EXPECT_TRUE(error.contains(unusable)) << error;
    EXPECT_EQ(rig_.store->Paths(), paths);
    std::filesystem::remove(unusable);

    EXPECT_EQ(job(Open(directory_.path())), "succeeded");
    EXPECT_TRUE(std::filesystem::is_empty(directory_.path()));
    rig_.ExpectTidy();
  }

  TempDirectory directory_;
  Rig rig_{kByHand};
};

TEST_F(TightMemory, ManyOverlappingRunsAreMergedInPasses) {
  for (int run = 0; run < 200; ++run) {
    const std::string value = std::to_string(run);
    rig_.Write("(-1, " + value + ")" + KeyRange(run, run + 20, value) + "(999, x) -D(" + std::to_string(run / 2) +
               ", x)");
  }
  Lines rows = {"-1, '199'"};
  for (int key = 100; key < 219; ++key)
    rows.push_back(std::to_string(key) + ", '" + std::to_string(std::min(key, 199)) + "'");
  rows.emplace_back("999, 'x'");
  EXPECT_EQ(Must(ScanLines(Open(directory_.path()))), rows);
  EXPECT_EQ(Must(ScanLines(Open(directory_.path()), {.ordered = true})), rows);
  ExpectToSpill([](const Table& table) { return ErrorText(table.Optimize({.full = true})); });
  EXPECT_EQ(rig_.Rows(), rows);
}

TEST_F(TightMemory, ValuesLargerThanTheLimitGoToManyBuckets) {
  rig_.files.SetOption("bucket", "64");
  const std::string huge(1 << 20, 'h');
  const std::string rows = KeyRange(0, 3, huge) + Bulk(3, 5000) + KeyRange(2, 5, huge) + "(0, small)";
  ExpectToSpill([&](const Table& table) { return ErrorText(WriteRows(table, rows)); });
  const Table table = Open(directory_.path());
  Must(table.Optimize({.full = true}));
  EXPECT_EQ(Must(table.Count()), 5000);
  EXPECT_EQ(Must(ScanLines(table, {.columns = {"id"}, .filter = Col("v") == huge})), (Lines{"1", "2", "3", "4"}));
}

TEST(Abort, RemovesTheFilesOfMessages) {
  for (const char* definition : {"id INT, v INT partition by v", "id INT, v INT primary key id"}) {
    const Rig rig(definition, {"(1, 1)", "(1, 2)", "(1, 3)", "(1, 4)"});
    const std::set<std::string> paths = rig.store->Paths();
    const CommitMessages messages = Must(PrepareRows(rig.Ours(), "(1, 5) (2, 6)"));
    ASSERT_GT(rig.store->Paths().size(), paths.size());
    Must(rig.Rival().Abort(messages));
    EXPECT_EQ(rig.store->Paths(), paths);
  }
}

TEST(Abort, RemovesTheFilesOfAnUnfinishedWriter) {
  const Rig rig("id INT, v STRING with target-file-size=1kb write-buffer-size=1kb");
  const std::set<std::string> paths = rig.store->Paths();
  const std::vector<std::function<void(std::unique_ptr<Writer>&)>> endings = {
      [](auto& writer) { writer.reset(); },
      [](auto& writer) {
        writer->Abort();
        EXPECT_EQ(KindOfError(writer->Finish()), ErrorKind::kInvalid);
      },
      [&](auto& writer) {
        rig.context.Cancel();
        EXPECT_EQ(KindOfError(writer->Finish()), ErrorKind::kCancelled);
      }};
  for (const auto& end : endings) {
    std::unique_ptr<Writer> writer = Must(StartWriting(rig.Ours(), Bulk(0, 2000)));
    ASSERT_GT(rig.store->Paths().size(), paths.size());
    end(writer);
    EXPECT_EQ(rig.store->Paths(), paths);
  }
}

}  // namespace
}  // namespace limno
