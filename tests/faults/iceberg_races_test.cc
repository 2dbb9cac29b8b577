// Other commits land on an Iceberg table just before ours, so that ours is checked again.

#include <gtest/gtest.h>

#include "faults/rig.h"
#include "support/iceberg_files.h"

namespace limno {
namespace {

class IcebergRace : public testing::TestWithParam<std::string> {
 protected:
  static std::string Keyed(const std::string& options = "") {
    return "id INT, v STRING primary key id with format=iceberg write.delete.mode=merge-on-read format-version=" +
           GetParam() + " " + options;
  }

  // Optimizes, with `rival` in between, and expects the rewrite to be committed.
  static void OptimizePast(const Rig& rig, const std::function<void()>& rival, bool full = true) {
    bool raced = false;
    rig.BeforeOurSnapshot([&] {
      rival();
      raced = true;
    });
    EXPECT_TRUE(Must(rig.Ours().Optimize({.full = full, .verify = true})).snapshot_id);
    EXPECT_TRUE(raced);
    rig.ExpectTidy();
  }

  const Lines two_files_{"(1, a) (2, a)", "(3, b) (4, b)"};
};

INSTANTIATE_TEST_SUITE_P(Version, IcebergRace, testing::Values("2", "3"), [](const auto& run) { return run.param; });

TEST_P(IcebergRace, ADeleteByKeyReachesTheRewrittenRow) {
  const Rig rig(Keyed(), two_files_);
  OptimizePast(rig, [&] { rig.Write("-D(1, NULL)"); });
  EXPECT_EQ(rig.Rows(), (Lines{"2, 'a'", "3, 'b'", "4, 'b'"}));
}

TEST_P(IcebergRace, ADeleteByPositionFollowsItsRowIntoASortedFile) {
  const Rig rig(Keyed(), two_files_);
  Must(rig.Rival().Alter({SetSortOrder{{"id DESC"}}}));
  OptimizePast(rig, [&] { Must(rig.Rival().Delete(Col("id") == 1)); });
  EXPECT_EQ(rig.Rows(), (Lines{"2, 'a'", "3, 'b'", "4, 'b'"}));
  EXPECT_EQ(Must(rig.Rival().Info()).data_files, 1);
}

TEST_P(IcebergRace, AnUpsertIsNoConflict) {
  const Rig rig(Keyed(), two_files_);
  OptimizePast(rig, [&] { rig.Write("(3, c) (5, c) (5, d)"); });
  EXPECT_EQ(rig.Rows(), (Lines{"1, 'a'", "2, 'a'", "3, 'c'", "4, 'b'", "5, 'd'"}));
}

TEST_P(IcebergRace, ARewriteBringsBackNothingThatWasOverwrittenOrRolledBack) {
  for (const bool overwrite : {true, false}) {
    const Rig rig(Keyed(), two_files_);
    rig.BeforeOurSnapshot([&] {
      overwrite ? rig.Write(two_files_[0], {.overwrite = true})
                : Must(rig.Rival().Rollback(Must(rig.Rival().History())[0].id));
    });
    const Result<OptimizeResult> result = rig.Ours().Optimize({.full = true});
    EXPECT_EQ(KindOfError(result).value_or(ErrorKind::kConflict), ErrorKind::kConflict);
    EXPECT_EQ(rig.Rows(), (Lines{"1, 'a'", "2, 'a'"}));
    rig.ExpectTidy();
  }
}

TEST_P(IcebergRace, MarkingALargeFileKeepsTheRowsThatARivalMarked) {
  const Rig rig(Keyed("self-optimizing.target-size=1024 self-optimizing.minor.trigger.file-count=2"),
                {KeyRange(0, 5000, "a"), "-D(1, NULL)", "-D(2, NULL)"});
  const std::set<std::string> data = IcebergFiles(rig.store, kLocation).data;
  OptimizePast(rig, [&] { Must(rig.Rival().Delete(Col("id") == 3)); }, /*full=*/false);
  EXPECT_EQ(IcebergFiles(rig.store, kLocation).data, data);
  EXPECT_EQ(Must(ScanLines(rig.Rival(), {.filter = Col("id") < 5})), (Lines{"0, 'a'", "4, 'a'"}));
}

TEST_P(IcebergRace, ADeleteFindsItsRowsAgainAfterARewrite) {
  for (const std::string mode : {"merge-on-read", "copy-on-write"}) {
    const Rig rig(Keyed("write.delete.mode=" + mode), two_files_);
    rig.BeforeOurSnapshot([&] { Must(rig.Rival().Optimize({.full = true})); });
    EXPECT_EQ(Must(rig.Ours().Delete(Col("id") == 1)).rows, 1);
    EXPECT_EQ(rig.Rows(), (Lines{"2, 'a'", "3, 'b'", "4, 'b'"}));
    rig.ExpectTidy();
  }
}

TEST_P(IcebergRace, AnUpdateBringsBackNoRowThatARivalRemoved) {
  for (const std::string mode : {"merge-on-read", "copy-on-write"}) {
    for (const bool by_key : {true, false}) {
      const Rig rig(Keyed("write.update.mode=" + mode), two_files_);
      rig.BeforeOurSnapshot(
          [&] { by_key ? rig.Write("-D(1, NULL)") : void(Must(rig.Rival().Delete(Col("id") == 1))); });
      EXPECT_EQ(Must(rig.Ours().Update(Col("v") == "a", {{"v", Operand("c")}})).rows, 1);
      EXPECT_EQ(rig.Rows(), (Lines{"2, 'c'", "3, 'b'", "4, 'b'"}));
      rig.ExpectTidy();
    }
  }
}

TEST_P(IcebergRace, TheLaterUpsertWins) {
  const Rig rig(Keyed());
  rig.BeforeOurSnapshot([&] { rig.Write("(1, theirs) (2, theirs) (3, theirs)"); });
  Must(WriteRows(rig.Ours(), "(1, ours) -D(2, NULL)"));
  EXPECT_EQ(rig.Rows(), (Lines{"1, 'ours'", "3, 'theirs'"}));
  rig.ExpectTidy();
}

TEST_P(IcebergRace, TheLaterMessageOfOneCommitWins) {
  const Rig rig(Keyed());
  CommitMessages messages = Must(PrepareRows(rig.Ours(), "(1, first) (2, first) (3, first)"));
  messages.append_range(Must(PrepareRows(rig.Ours(), "(1, last) -D(2, NULL)")));
  Must(rig.Ours().Commit(messages));
  EXPECT_EQ(rig.Rows(), (Lines{"1, 'last'", "3, 'first'"}));
}

TEST_P(IcebergRace, AnIdleTableSettles) {
  const Rig rig(Keyed());
  for (int file = 0; file < 6; ++file) rig.Write(KeyRange(file * 20'000, (file + 1) * 20'000, "large"));
  const int64_t large =
      std::stoll(Must(ScanLines(rig.Rival(), {.columns = {"file_size_in_bytes"}, .metadata_table = "data_files"}))[0]);
  Must(rig.Rival().Alter({SetOption{"self-optimizing.target-size", std::to_string(large * 10 / 9)}}));
  for (int key = 1; key <= 100; ++key) rig.Write(KeyRange(-key, 1 - key, "tiny"));
  for (int round = 0; round < 3; ++round) Must(rig.Ours().Optimize());
  const std::set<std::string> settled = rig.store->Paths();
  for (int round = 0; round < 7; ++round) {
    rig.clock->now += 86'400'000;
    Must(rig.Ours().Optimize());
  }
  EXPECT_EQ(rig.store->Paths(), settled);
  EXPECT_EQ(Must(rig.Rival().Count()), 120'100);
  EXPECT_EQ(Must(rig.Rival().Info()).delete_files, 0);
  EXPECT_LT(Must(rig.Rival().Info()).data_files, 18);
}

}  // namespace
}  // namespace limno
