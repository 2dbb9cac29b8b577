// Streams that restart, fall behind, or share a table with another engine's job.

#include <gtest/gtest.h>

#include "faults/rig.h"
#include "limno/follower.h"

namespace limno {
namespace {

constexpr int64_t kMinute = 60'000;

// For a week, expiry keeps the last commit of a stream.
void ExpireAllButLast(const Rig& rig) {
  rig.clock->now += 8 * 24 * 60 * kMinute;
  ASSERT_FALSE(Must(rig.Ours().Expire({.keep_last = 1, .older_than_millis = 0})).snapshot_ids.empty());
}

class Replay : public testing::TestWithParam<const char*> {
 protected:
  // As after a restart, which has only the bytes in its checkpoint.
  Result<CommitResult> CommitAgain() const {
    const Table table = rig_.Ours();
    return table.Commit(Must(table.ParseMessages(checkpoint_)), {.user = "job", .identifier = 1});
  }

  Rig rig_{std::string("id INT, v INT ") + GetParam(), {"(0, 1)"}};
  std::string checkpoint_ = Must(rig_.Ours().SerializeMessages(Must(PrepareRows(rig_.Ours(), "(1, 10)"))));
};

INSTANTIATE_TEST_SUITE_P(
    , Replay,
    testing::Values("", "primary key id with merge-engine=aggregation fields.v.aggregate-function=sum",
                    "primary key id with bucket=1 changelog-producer=input deletion-vectors.enabled=true"));

TEST_P(Replay, ChangesNothingAndRemovesNoCommittedFile) {
  EXPECT_FALSE(Must(CommitAgain()).repeated);
  const std::set<std::string> files = rig_.store->Paths();
  EXPECT_TRUE(Must(CommitAgain()).repeated);
  EXPECT_EQ(rig_.store->Paths(), files);
  EXPECT_EQ(rig_.Rows(), (Lines{"0, 1", "1, 10"}));
}

TEST_P(Replay, IsRecognisedWhenItOvertakesTheFirstTry) {
  rig_.BeforeOurSnapshot([&] {
    Must(rig_.Rival().Commit(Must(rig_.Rival().ParseMessages(checkpoint_)), {.user = "job", .identifier = 1}));
  });
  Must(CommitAgain());
  EXPECT_EQ(rig_.Rows(), (Lines{"0, 1", "1, 10"}));
  rig_.ExpectTidy();
}

TEST_P(Replay, FinishesACommitWhoseReplyWasLost) {
  bool published = false;
  rig_.watched->after = [&](const FileOperation& operation) -> Status {
    published = published || operation.CreatesSnapshot();
    return published ? DiskError(operation) : Status();
  };
  EXPECT_EQ(KindOfError(CommitAgain()), ErrorKind::kCommitUnknown);
  rig_.watched->after = nullptr;
  EXPECT_TRUE(Must(CommitAgain()).repeated);
  EXPECT_EQ(rig_.Rows(), (Lines{"0, 1", "1, 10"}));
  EXPECT_EQ(rig_.Missing(), std::set<std::string>());
}

TEST_P(Replay, IsInDoubtOnceItsSnapshotsHaveExpired) {
  Must(CommitAgain());
  rig_.clock->now += 24 * 60 * kMinute;
  Must(WriteRows(rig_.Ours(), "(2, 20)"));
  ExpireAllButLast(rig_);
  const std::set<std::string> files = rig_.store->Paths();
  EXPECT_EQ(KindOfError(CommitAgain()), ErrorKind::kCommitUnknown);
  EXPECT_EQ(rig_.store->Paths(), files);
  EXPECT_EQ(rig_.Rows(), (Lines{"0, 1", "1, 10", "2, 20"}));
}

TEST(Expiry, CountsASnapshotsAgeFromItsSuccessor) {
  const Rig rig("id INT, v INT primary key id with bucket=1", {"(1, 0)", "(2, 0)"});
  const ScanPlan running = Must(rig.Rival().Plan());
  rig.clock->now = 1000 * kMinute;
  Must(rig.Ours().Optimize({.full = true}));
  const ExpireOptions options{.keep_last = 1, .older_than_millis = 60 * kMinute};
  EXPECT_EQ(Must(rig.Ours().Expire(options)).snapshot_ids, std::vector<int64_t>{1});
  EXPECT_EQ(Must(ReadLines(rig.Rival(), running)), (Lines{"1, 0", "2, 0"}));

  rig.clock->now += 61 * kMinute;
  EXPECT_EQ(Must(rig.Ours().Expire(options)).snapshot_ids, std::vector<int64_t>{2});
  EXPECT_TRUE(ErrorText(ReadLines(rig.Rival(), running)).contains("/bucket-0/data-"));
}

TEST(Expiry, FailsAFollowerThatFellBehind) {
  const Rig rig("id INT, v INT", {"(1, 0)"});
  const std::unique_ptr<Follower> follower = Must(rig.Rival().Follow({}));
  ASSERT_TRUE(Must(follower->Next()));
  rig.Write("(2, 0)");
  rig.Write("(3, 0)");
  ExpireAllButLast(rig);
  EXPECT_EQ(KindOfError(follower->Next()), ErrorKind::kNotFound);
  EXPECT_EQ(KindOfError(follower->Next()), ErrorKind::kNotFound);
}

TEST(LiveJob, KeepsDeletesAndUpdatesOutOfItsBuckets) {
  const Rig rig("id INT, v INT primary key id with bucket=1", {"(1, 0)", "(2, 0)"});
  rig.PassOffAsAJob();
  EXPECT_TRUE(ErrorText(rig.Ours().Delete(Col("id") == 1)).contains("flink-7"));
  EXPECT_TRUE(ErrorText(rig.Ours().Update(Col("id") == 1, {{"v", Operand(1)}})).contains("flink-7"));
  EXPECT_EQ(rig.Rows(), (Lines{"1, 0", "2, 0"}));
  rig.ExpectTidy();
}

TEST(LiveJob, SharesAWriteOnlyTableWhoseRowsCarryTheirOrder) {
  const Rig rig("id INT, v INT primary key id with bucket=1 write-only=true sequence.field=v", {"(1, 0)", "(2, 0)"});
  rig.PassOffAsAJob();
  Must(WriteRows(rig.Ours(), "(1, 1)"));
  EXPECT_EQ(rig.Rows(), (Lines{"1, 1", "2, 0"}));
}

TEST(LiveJob, HoldsAllPartitionsIfKeysMoveBetweenThem) {
  const Rig rig("p INT, id INT primary key id partition by p", {"(1, 1)", "(1, 2)"});
  rig.PassOffAsAJob();
  EXPECT_TRUE(ErrorText(WriteRows(rig.Ours(), "(2, 3)")).contains("flink-7"));
  rig.ExpectTidy();
}

}  // namespace
}  // namespace limno
