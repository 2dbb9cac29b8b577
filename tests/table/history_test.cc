// Runs random histories on random tables, and compares every read with a naive model.
// LIMNO_SEEDS=FIRST,COUNT runs other seeds, or the one that failed.

#include <algorithm>
#include <filesystem>
#include <numeric>

#include <gtest/gtest.h>

#include "base/text.h"
#include "support/paimon_files.h"
#include "support/testing.h"
#include "table/random_rows.h"

namespace limno {
namespace {

constexpr const char* kLocation = "/warehouse/random";
const char* const kSeeds = std::getenv("LIMNO_SEEDS");

void Require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

Rows Sorted(Rows rows) {
  std::sort(rows.data(), rows.data() + rows.size());
  return rows;
}

// Both are sorted.
void RequireSame(const Rows& read, const Rows& expected) {
  const auto [ours, theirs] = std::ranges::mismatch(read, expected);
  if (ours == read.end() && theirs == expected.end()) return;
  const bool surplus = theirs == expected.end() || (ours != read.end() && *ours < *theirs);
  throw std::runtime_error("read " + std::to_string(read.size()) + " rows for " + std::to_string(expected.size()) +
                           (surplus ? ", with" : ", without") + " the ranks " +
                           testing::PrintToString((surplus ? *ours : *theirs).ranks));
}

class History {
 public:
  History(const Scale& scale, int seed) : scale_(scale), dice_((uint64_t{1} << 32) * scale.keys + seed) {
    ContextOptions resources = table_.resources;
    resources.file_system = store_;
    resources.temp_directory = spills_.path();
    context_ = Context(resources);
    std::iota(all_columns_.begin(), all_columns_.end(), 0);
  }

  const std::string& log() const { return log_; }
  int64_t longest_file() const { return longest_file_; }

  void Run() {
    Must(Table::Create(kLocation, table_.definition, context_));
    for (int step = 0; step < scale_.steps; ++step) TakeStep(step);
    while (!unfinished_.empty()) EndWrite();
    CheckScan({}, NaiveFilter(), all_columns_);
    const PaimonFiles files(store_, kLocation);
    if (!snapshots_.empty()) {
      for (const PaimonFiles::DataFile& file : files.DataFiles()) longest_file_ = std::max(longest_file_, file.rows);
    }
    Optimize(true);
    CheckScan({}, NaiveFilter(), all_columns_);
    Require(files.Missing().empty(), "lost " + testing::PrintToString(files.Missing()));
    Require(files.Strays().empty(), "left " + testing::PrintToString(files.Strays()));
    Require(std::filesystem::is_empty(spills_.path()), "left spill files");
  }

 private:
  struct Write {
    int step;
    bool overwrite;
    std::vector<Change> changes;
    std::unique_ptr<Writer> writer;
    CommitMessages messages;
  };

  Table Handle() const { return Must(Table::Open(kLocation, context_)); }
  void Log(const std::string& text) { log_ += "\n" + text; }

  void TakeStep(int step) {
    if (dice_.OneIn(7)) {
      Optimize(dice_.OneIn(3));
    } else {
      BeginWrite(step);
      // A write that stays open lets other commits come between its start and its end.
      if (!overlapping_ || !dice_.OneIn(3)) EndWrite(unfinished_.size() - 1);
    }
    if (!unfinished_.empty() && dice_.OneIn(3)) EndWrite();
    if (unfinished_.empty()) rows_.AdvanceSequence();
    if (dice_.OneIn(2)) CheckRandomRead();
  }

  void BeginWrite(int step) {
    const bool overwrite = dice_.OneIn(14);
    Write write{step, overwrite, rows_.Next(step, !overwrite)};
    Log("step " + std::to_string(step) + (overwrite ? ": overwrite " : ": write ") +
        std::to_string(write.changes.size()));
    write.writer = Must(Handle().NewWriter({.overwrite = overwrite, .row_kind_column = kKindColumn}));
    WriteChanges(*write.writer, table_, write.changes, dice_);
    if (dice_.OneIn(2)) write.messages = Must(std::exchange(write.writer, nullptr)->Finish());
    unfinished_.push_back(std::move(write));
  }

  void EndWrite() { EndWrite(dice_.Below(unfinished_.size())); }

  void EndWrite(size_t index) {
    Write write = std::move(unfinished_[index]);
    unfinished_.erase(unfinished_.begin() + static_cast<int>(index));
    const bool abort = dice_.OneIn(20);
    Log((abort ? "  abort " : "  commit ") + std::to_string(write.step));
    if (abort) return Must(Handle().Abort(write.messages));
    const CommitResult result = Must(Handle().Commit(write.writer ? Must(write.writer->Finish()) : write.messages));
    model_.Commit(write.changes, write.overwrite);
    live_ = std::make_shared<const Rows>(model_.LiveRows());
    Remember(result.snapshot_id);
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

  // All snapshots of one commit have the same rows.
  void Remember(std::optional<int64_t> snapshot) {
    if (!snapshot) return;
    Require(*snapshot > std::ssize(snapshots_), "a snapshot's id was used before");
    snapshots_.resize(*snapshot, live_);
    Log("  snapshot " + std::to_string(*snapshot));
  }

  void CheckRandomRead() {
    ScanOptions options;
    if (!snapshots_.empty() && dice_.OneIn(4)) options.snapshot = dice_.Below(snapshots_.size()) + 1;
    if (dice_.OneIn(5)) options.limit = dice_.Below(dice_.OneIn(2) ? 4 : live_->size() + 2);
    const NaiveFilter filter = dice_.OneIn(3) ? NaiveFilter() : NaiveFilter::Random(table_, *live_, dice_);
    options.filter = filter.ToExpression(table_);
    options.ordered = dice_.OneIn(3);
    std::vector<int> columns = all_columns_;
    if (dice_.OneIn(2)) {
      columns = dice_.Shuffled(columns);
      columns.resize(dice_.Between(1, 4));
    }
    CheckScan(options, filter, columns);
  }

  void CheckScan(ScanOptions options, const NaiveFilter& filter, const std::vector<int>& columns) {
    for (const int column : columns) options.columns.push_back(table_.Name(column));
    Log("  scan " + Join(options.columns) + (options.ordered ? " ordered" : "") + " snapshot " +
        testing::PrintToString(options.snapshot) + " limit " + testing::PrintToString(options.limit));
    Rows expected;
    for (const Row& row : options.snapshot ? *snapshots_[*options.snapshot - 1] : *live_) {
      if (filter.Test(row) == NaiveFilter::Truth::kTrue) expected.push_back(row.Only(columns));
    }
    expected = Sorted(std::move(expected));
    const int64_t count = std::min(options.limit.value_or(INT64_MAX), std::ssize(expected));
    Require(Must(Handle().Count(options)) == count, "the count is not " + std::to_string(count));

    const ScanPlan plan = Must(Handle().Plan(options));
    const Rows read = ReadRows(Handle(), plan, table_, columns);
    if (options.limit) {
      Require(std::ssize(read) == count, "the limit gave " + std::to_string(read.size()) + " rows");
      Require(std::ranges::includes(expected, Sorted(read), std::less()), "the limit gave a wrong row");
    } else {
      RequireSame(Sorted(read), expected);
    }
    if (options.ordered) {
      Rows in_order = ReadSplitsInOrder(options);
      for (Row& row : in_order) row = row.Only(columns);
      Require(std::ssize(in_order) >= count && std::equal(read.begin(), read.end(), in_order.begin()),
              "the scan and its splits disagree");
    } else if (!options.limit && dice_.OneIn(3)) {
      Rows parts;
      for (const auto& split : plan.splits) parts.append_range(ReadSplit(plan, split, columns));
      RequireSame(Sorted(parts), expected);
    }
  }

  Rows ReadSplit(ScanPlan plan, const std::shared_ptr<const Split>& split, const std::vector<int>& columns) const {
    plan.splits = {split};
    return ReadRows(Handle(), plan, table_, columns);
  }

  // All columns of all matching rows, whose order within each split is checked.
  Rows ReadSplitsInOrder(ScanOptions options) const {
    options.columns.clear();
    options.limit.reset();
    const ScanPlan plan = Must(Handle().Plan(options));
    const std::vector<int> order = table_.keyed() ? table_.key : std::vector{table_.step, table_.position};
    const auto in_order = [&](const Row& a, const Row& b) {
      const auto differs = std::ranges::find_if(order, [&](int column) { return a.ranks[column] != b.ranks[column]; });
      return differs != order.end() && a.ranks[*differs] < b.ranks[*differs];
    };
    Rows rows;
    for (const auto& split : plan.splits) {
      const Rows part = ReadSplit(plan, split, all_columns_);
      // Steps give the order of an append table's rows only while they commit in turn.
      if (table_.keyed() || !overlapping_) Require(std::ranges::is_sorted(part, in_order), "a split is out of order");
      rows.append_range(part);
    }
    return rows;
  }

  const Scale& scale_;
  Dice dice_;
  RandomTable table_{scale_, dice_};
  RandomRows rows_{table_, scale_, dice_};
  NaiveTable model_{table_};
  std::vector<int> all_columns_ = std::vector<int>(table_.pools.size());
  std::shared_ptr<const Rows> live_ = std::make_shared<const Rows>();
  std::vector<std::shared_ptr<const Rows>> snapshots_;
  bool overlapping_ = dice_.OneIn(2);
  int64_t longest_file_ = 0;
  std::string log_ = table_.Describe();

  std::shared_ptr<MemoryFileSystem> store_ = std::make_shared<MemoryFileSystem>();
  TempDirectory spills_;
  Context context_;
  std::vector<Write> unfinished_;
};

// Returns the most rows of a file that a history ended with.
int64_t RunHistories(const Scale& scale, int count) {
  int64_t longest_file = 0;
  int first = 0;
  if (kSeeds != nullptr) {
    first = std::stoi(SplitList(kSeeds).at(0));
    count = std::stoi(SplitList(kSeeds).at(1));
  }
  for (int seed = first; seed < first + count; ++seed) {
    History history(scale, seed);
    try {
      history.Run();
    } catch (const std::exception& fault) {
      ADD_FAILURE() << "LIMNO_SEEDS=" << seed << ",1: " << fault.what() << "\n" << history.log();
      break;
    }
    longest_file = std::max(longest_file, history.longest_file());
  }
  return longest_file;
}

TEST(RandomHistory, FewKeysAndManyCommits) {
  RunHistories({.keys = 24, .most_rows_per_write = 16, .steps = 30, .small_bytes = 512}, 30);
}

TEST(RandomHistory, ManySmallFiles) {
  RunHistories({.keys = 1'000, .most_rows_per_write = 600, .steps = 16, .small_bytes = 4 << 10}, 20);
}

TEST(RandomHistory, ManyMergeWindows) {
  RunHistories({.keys = 20'000, .most_rows_per_write = 15'000, .steps = 10, .small_bytes = 64 << 10}, 10);
}

TEST(RandomHistory, ManyPages) {
  constexpr int64_t kRowsOfAPage = 32 << 10;
  const Scale scale{
      .keys = 80'000, .most_rows_per_write = 70'000, .steps = 6, .small_bytes = 1 << 20, .one_bucket = true};
  const int64_t longest_file = RunHistories(scale, 8);
  EXPECT_TRUE(longest_file > kRowsOfAPage || kSeeds != nullptr) << longest_file;
}

}  // namespace
}  // namespace limno
