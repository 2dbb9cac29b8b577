#include <algorithm>

#include <gtest/gtest.h>

#include "support/paimon_files.h"
#include "table/history.h"

namespace limno {
namespace {

class PaimonHistory final : public History {
 public:
  PaimonHistory(const Scale& scale, int seed, int64_t& longest_file)
      : History(scale, seed), longest_file_(longest_file) {}

 private:
  bool TakeOwnStep(int /*step*/) override {
    if (!dice_.OneIn(7)) return false;
    Optimize(dice_.OneIn(3));
    return true;
  }

  std::vector<int> OrderOfSplits() const override {
    if (table_.keyed()) return table_.key;
    // Steps give the order of an append table's rows only while they commit in turn.
    return overlapping_ ? std::vector<int>() : std::vector{table_.step, table_.position};
  }

  void Finish() override {
    const PaimonFiles files(store_, kLocation);
    if (!snapshots_.empty()) {
      for (const PaimonFiles::DataFile& file : files.DataFiles()) longest_file_ = std::max(longest_file_, file.rows);
    }
    Optimize(true);
    Require(files.Missing().empty(), "lost " + testing::PrintToString(files.Missing()));
    Require(files.Strays().empty(), "left " + testing::PrintToString(files.Strays()));
  }

  void Optimize(bool full) {
    Log(full ? "optimize full" : "optimize");
    Remember(Must(Handle().Optimize({.full = full})).snapshot_id);
    if (full && table_.keyed()) {
      const TableInfo info = Must(Handle().Info());
      Require(info.sorted_runs <= 1, "several runs are left");
      Require(info.snapshot.value_or(SnapshotInfo()).stored_rows == std::ssize(*live_), "dead rows are left");
    }
  }

  int64_t& longest_file_;
};

// Returns the most rows of a file that a history ended with, if the usual seeds ran.
std::optional<int64_t> RunPaimon(const Scale& scale, int count) {
  int64_t longest_file = 0;
  const auto make = [&](int seed) { return std::make_unique<PaimonHistory>(scale, seed, longest_file); };
  return RunHistories(count, make) ? std::optional(longest_file) : std::nullopt;
}

TEST(RandomPaimonHistory, FewKeysAndManyCommits) {
  RunPaimon({.keys = 24, .most_rows_per_write = 16, .steps = 30, .small_bytes = 512}, 30);
}

TEST(RandomPaimonHistory, ManySmallFiles) {
  RunPaimon({.keys = 1'000, .most_rows_per_write = 600, .steps = 16, .small_bytes = 4 << 10}, 20);
}

TEST(RandomPaimonHistory, ManyMergeWindows) {
  RunPaimon({.keys = 20'000, .most_rows_per_write = 15'000, .steps = 10, .small_bytes = 64 << 10}, 10);
}

TEST(RandomPaimonHistory, ManyPages) {
  constexpr int64_t kRowsOfAPage = 32 << 10;
  const Scale scale{
      .keys = 80'000, .most_rows_per_write = 70'000, .steps = 6, .small_bytes = 1 << 20, .one_bucket = true};
  EXPECT_GT(RunPaimon(scale, 8).value_or(INT64_MAX), kRowsOfAPage);
}

}  // namespace
}  // namespace limno
