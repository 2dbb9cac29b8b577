// Strikes each file operation of the calls that manage a Paimon table's history. No kept row may be lost, and a second
// try must finish the job.

#include <algorithm>

#include <gtest/gtest.h>

#include "faults/rig.h"
#include "faults/strike.h"

namespace limno {
namespace {

using Job = std::function<Status(const Table&)>;

class InterruptedUpkeep : public testing::Test {
 protected:
  InterruptedUpkeep() {
    Must(start_.Rival().CreateRef({"first", Ref::Kind::kTag, {}}));
    start_.Write("(1, 11)");
    Must(start_.Rival().CreateRef({"side", Ref::Kind::kBranch, {}}));
    start_.Write("(3, 30)", {.branch = "side"});
    start_.Write("-D(2, 20)");
    Must(start_.Rival().Optimize({.full = true}));
  }

  /// `done` tells whether the job has had its whole effect.
  void Sweep(const Job& job, const std::function<bool(const Rig&)>& done, const Lines& new_rows = {"1, 11"}) const {
    ASSERT_FALSE(done(start_));
    for (const Fault fault : {Fault::kFails, Fault::kCrashes, Fault::kTakesEffectAndCrashes}) {
      for (int target = 0; !HasFailure(); ++target) {
        const Rig rig(start_.store->Copy());
        rig.clock->now = kLater;
        const Table table = rig.Ours();
        const Strike strike(rig, fault, target);
        const Status outcome = job(table);
        SCOPED_TRACE("fault " + std::to_string(static_cast<int>(fault)) + " at " +
                     (strike.struck ? strike.struck->Describe() : "no operation") + ": " + ErrorText(outcome));
        ExpectKeptRows(rig);
        rig.watched->before = rig.watched->after = nullptr;
        if (!outcome.ok() && !done(rig)) {
          EXPECT_EQ(ErrorText(job(rig.Ours())), "succeeded");
        }
        EXPECT_TRUE(done(rig));
        EXPECT_EQ(rig.Rows(), new_rows);
        rig.Write("(99, 99)");
        EXPECT_EQ(Must(rig.Rival().Count()), std::ssize(new_rows) + 1);
        ExpectKeptRows(rig);
        if (!strike.struck) break;
      }
    }
  }

  static void ExpectKeptRows(const Rig& rig) {
    EXPECT_EQ(ErrorText(ScanLines(rig.Rival())), "succeeded");
    EXPECT_EQ(Must(ScanLines(rig.Rival(), {.branch = "side"})), (Lines{"1, 11", "2, 20", "3, 30"}));
    if (HasRef(rig, "first")) {
      EXPECT_EQ(Must(ScanLines(rig.Rival(), {.tag = "first"})), (Lines{"1, 10", "2, 20"}));
    }
  }

  static bool HasRef(const Rig& rig, const std::string& name) {
    return std::ranges::contains(Must(rig.Rival().Refs()), name, &Ref::name);
  }

  static constexpr int64_t kLater = 10'000'000;
  Rig start_{"id INT, v INT primary key id with bucket=1 changelog-producer=input", {"(1, 10) (2, 20)"}};
};

TEST_F(InterruptedUpkeep, Expiry) {
  const auto expire = [](const Table& table) -> Status {
    LIMNO_TRY(table.Expire({.keep_last = 1, .older_than_millis = 0}));
    return {};
  };
  Sweep(expire, [](const Rig& rig) { return Must(rig.Rival().History()).size() == 1; });
}

TEST_F(InterruptedUpkeep, DroppingATag) {
  start_.clock->now = kLater;
  Must(start_.Ours().Expire({.keep_last = 1, .older_than_millis = 0}));
  Sweep([](const Table& table) { return table.DropRef("first", Ref::Kind::kTag); },
        [](const Rig& rig) { return !HasRef(rig, "first"); });
}

TEST_F(InterruptedUpkeep, Branching) {
  // A crash may leave the branch without rows, which can be dropped.
  const auto branch = [](const Table& table) -> Status {
    if (std::ranges::contains(LIMNO_TRY(table.Refs()), "second", &Ref::name))
      LIMNO_TRY(table.DropRef("second", Ref::Kind::kBranch));
    return table.CreateRef({"second", Ref::Kind::kBranch, {}});
  };
  Sweep(branch, [](const Rig& rig) {
    const Result<Lines> rows = ScanLines(rig.Rival(), {.branch = "second"});
    return rows.ok() && *rows == Lines{"1, 11"};
  });
}

TEST_F(InterruptedUpkeep, Rollback) {
  Sweep([](const Table& table) { return table.Rollback(2); }, [](const Rig& rig) { return rig.LatestSnapshot() == 2; },
        {"1, 11", "2, 20"});
}

TEST_F(InterruptedUpkeep, FastForward) {
  Must(start_.Rival().CreateRef({"next", Ref::Kind::kBranch, {}}));
  start_.Write("(4, 40)", {.branch = "next"});
  start_.Write("(5, 50)", {.branch = "next"});
  const Lines rows = {"1, 11", "4, 40", "5, 50"};
  Sweep([](const Table& table) { return table.FastForward("next"); },
        [&](const Rig& rig) { return rig.Rows() == rows; }, rows);
}

TEST_F(InterruptedUpkeep, Altering) {
  Sweep([](const Table& table) { return table.Alter({RenameColumn{"v", "w"}}); },
        [](const Rig& rig) { return Must(rig.Rival().Definition()).schema[1].name == "w"; });
}

}  // namespace
}  // namespace limno
