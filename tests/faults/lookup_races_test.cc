// Commits that overlap in time on tables with deletion vectors or a lookup changelog, whose readers do not merge.

#include <algorithm>
#include <map>

#include <gtest/gtest.h>

#include "faults/rig.h"

namespace limno {
namespace {

// Runs `rival` just before we publish our first snapshot of a kind.
void BeforeOur(const Rig& rig, const std::string& kind, std::function<void()> rival) {
  const auto is_it = [kind](const FileOperation& each) {
    return each.CreatesSnapshot() && each.contents.contains(kind);
  };
  rig.watched->before = Once(is_it, [rival = std::move(rival)](const FileOperation&) {
    rival();
    return Status();
  });
}

// The rows that a table's whole changelog adds up to. A row that is there twice, or less than never, is marked.
Lines ReplayedRows(const Rig& rig) {
  std::map<std::string, int> copies;
  for (const std::string& line : Must(ScanLines(rig.Rival(), {.columns = {"_row_kind", "id", "v"}, .changes = true}))) {
    copies[line.substr(line.find(' ') + 1)] += line.starts_with("'+") ? 1 : -1;
  }
  Lines rows;
  for (const auto& [row, count] : copies) {
    if (count != 0) rows.push_back(count == 1 ? row : row + " x " + std::to_string(count));
  }
  return rows;
}

class RivalLift : public testing::TestWithParam<const char*> {
 protected:
  void Expect(const Lines& rows) const {
    ExpectRowsForGood(rig_, rows);
    EXPECT_EQ(ReplayedRows(rig_), rows);
  }

  Rig rig_{std::string("id INT, v STRING primary key id with bucket=1 changelog-producer=lookup ") + GetParam(),
           {KeyRange(1, 5, "a")}};
};

INSTANTIATE_TEST_SUITE_P(, RivalLift, testing::Values("", "deletion-vectors.enabled=true"),
                         [](const auto& info) { return info.index == 0 ? "Changelog" : "Vectors"; });

TEST_P(RivalLift, ComesBeforeOurRows) {
  BeforeOur(rig_, "APPEND", [&] { rig_.Write("(1, theirs) (2, theirs) -D(3, theirs)"); });
  Must(WriteRows(rig_.Ours(), "(2, ours) (3, ours)"));
  Expect({"1, 'theirs'", "2, 'ours'", "3, 'ours'", "4, 'a'"});
}

TEST_P(RivalLift, TakesOurRowsAlong) {
  BeforeOur(rig_, "COMPACT", [&] { rig_.Write("(1, theirs) (2, theirs)"); });
  Must(WriteRows(rig_.Ours(), "(2, ours) -D(3, ours)"));
  Expect({"1, 'theirs'", "2, 'theirs'", "4, 'a'"});
}

TEST_P(RivalLift, MarksARowThatWeAreRewriting) {
  rig_.Write("(4, b)");
  BeforeOur(rig_, "COMPACT", [&] { rig_.Write("(1, theirs) -D(2, theirs)"); });
  Must(rig_.Ours().Optimize({.full = true}));
  Expect({"1, 'theirs'", "3, 'a'", "4, 'b'"});
}

TEST_P(RivalLift, RewritesTheFileThatWeMark) {
  rig_.Write("(4, b)");
  const CommitMessages ours = Must(PrepareRows(rig_.Ours(), "(1, ours) -D(2, ours)"));
  rig_.BeforeOurSnapshot([&] { Must(rig_.Rival().Optimize({.full = true})); });
  Must(rig_.Ours().Commit(ours));
  Expect({"1, 'ours'", "3, 'a'", "4, 'b'"});
}

class RivalDelete : public testing::TestWithParam<const char*> {
 protected:
  void Delete(int id) const { Must(rig_.Rival().Delete(Col("id") == id)); }

  Rig rig_{std::string("id INT, v INT ") + GetParam(), {"(1, 0) (2, 0) (3, 0)", "(4, 0)"}};
};

INSTANTIATE_TEST_SUITE_P(, RivalDelete,
                         testing::Values("", "with deletion-vectors.enabled=true",
                                         "with deletion-vectors.enabled=true bucket=1 bucket-key=id", "primary key id",
                                         "primary key id with deletion-vectors.enabled=true"));

TEST_P(RivalDelete, IsNotUndoneByOurs) {
  rig_.BeforeOurSnapshot([&] { Delete(1); });
  EXPECT_EQ(Must(rig_.Ours().Delete(Col("id") <= 2)).rows, 1);
  ExpectRowsForGood(rig_, {"3, 0", "4, 0"});
}

TEST_P(RivalDelete, KeepsItsMarksBesideOurs) {
  rig_.BeforeOurSnapshot([&] { Delete(1); });
  EXPECT_EQ(Must(rig_.Ours().Delete(Col("id") == 3)).rows, 1);
  ExpectRowsForGood(rig_, {"2, 0", "4, 0"});
}

TEST_P(RivalDelete, IsNotUndoneByOurUpdate) {
  rig_.BeforeOurSnapshot([&] { Delete(1); });
  EXPECT_EQ(Must(rig_.Ours().Update(Col("id") <= 2, {{"v", Operand(7)}})).rows, 1);
  ExpectRowsForGood(rig_, {"2, 7", "3, 0", "4, 0"});
}

TEST_P(RivalDelete, IsNotUndoneByOurCompaction) {
  rig_.BeforeOurSnapshot([&] { Delete(2); });
  Must(rig_.Ours().Optimize({.full = true}));
  ExpectRowsForGood(rig_, {"1, 0", "3, 0", "4, 0"});
}

TEST_P(RivalDelete, FollowsRowsThatWereCompactedMeanwhile) {
  rig_.BeforeOurSnapshot([&] { Must(rig_.Rival().Optimize({.full = true})); });
  EXPECT_EQ(Must(rig_.Ours().Delete(Col("id") == 2)).rows, 1);
  ExpectRowsForGood(rig_, {"1, 0", "3, 0", "4, 0"});
}

TEST(RivalUpsert, TakesARowOutOfOurDelete) {
  const Rig rig("id INT, v INT primary key id", {"(1, 0) (2, 0)"});
  rig.BeforeOurSnapshot([&] { rig.Write("(1, 5)"); });
  EXPECT_EQ(Must(rig.Ours().Delete(Col("v") == 0)).rows, 1);
  ExpectRowsForGood(rig, {"1, 5"});
}

TEST(LateClustering, BringsBackNoDroppedPartition) {
  const Rig rig("p INT, id INT partition by p", {"(1, 1) (2, 1)", "(1, 2) (2, 2)"});
  rig.BeforeOurSnapshot([&] {
    Must(rig.Rival().Delete(Col("p") == 1));
    rig.Write("(2, 3)");
  });
  Must(rig.Ours().Optimize({.cluster_by = {"id"}}));
  ExpectRowsForGood(rig, {"2, 1", "2, 2", "2, 3"});
}

TEST(LateRescale, LosesNoRowThatCameMeanwhile) {
  const Rig rig("id INT, v INT primary key id with bucket=1", {"(1, 0) (2, 0)"});
  rig.BeforeOurSnapshot([&] { rig.Write("(2, 1) (3, 1)"); });
  const Result<CommitResult> result = rig.Ours().Rescale(3);
  EXPECT_TRUE(result.ok() || result.error().kind == ErrorKind::kConflict) << ErrorText(result);
  rig.Write("(1, 2)");
  ExpectRowsForGood(rig, {"1, 2", "2, 1", "3, 1"});
}

}  // namespace
}  // namespace limno
