#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/fake_clock.h"
#include "support/memory_file_system.h"
#include "support/testing.h"
#include "table/random_rows.h"

namespace limno {

inline constexpr const char* kLocation = "/warehouse/random";

/// Throws `fault` unless it holds.
void Require(bool holds, const std::string& fault);
/// In any order.
void RequireSame(Rows read, Rows expected);

/// Random steps on a random table, with every read compared to a naive model. Each table format adds its own.
class History {
 public:
  History(const Scale& scale, int seed);
  History(const History&) = delete;
  virtual ~History() = default;

  const std::string& log() const { return log_; }
  void Run();

 protected:
  struct Write {
    int step;
    bool overwrite;
    std::vector<Change> changes;
    std::unique_ptr<Writer> writer;
    CommitMessages messages;
  };

  /// Returns false to leave the step to a write.
  virtual bool TakeOwnStep(int step) = 0;
  virtual bool MayOverwrite() const { return true; }
  /// The columns by which an ordered scan sorts each split, if any.
  virtual std::vector<int> OrderOfSplits() const { return {}; }
  /// Empty if the commit lost to another, as it may have to.
  virtual std::optional<CommitResult> Commit(const CommitMessages& messages) { return Must(Handle().Commit(messages)); }
  /// Optimizes fully, and checks the files.
  virtual void Finish() = 0;

  Table Handle() const { return Must(Table::Open(kLocation, context_)); }
  void Log(const std::string& text) { log_ += "\n" + text; }

  void BeginWrite(int step);
  void EndWrite(size_t index);
  /// Deletes or updates the rows of a random filter.
  void ChangeRows(bool deletes);
  /// Optimizes, and calls `meanwhile` while the work is under way, unless it is empty or there is no work.
  Result<OptimizeResult> OptimizeWhile(OptimizeOptions options, std::function<void()> meanwhile) const;
  void CheckScan(ScanOptions options, const NaiveFilter& filter, const std::vector<int>& columns, const Rows& rows);
  /// Gives the model's rows to all snapshots that are new. `last` is the one that a commit reported.
  void Remember(std::optional<int64_t> last);

  const Scale& scale_;
  Dice dice_;
  RandomTable table_{scale_, dice_};
  RandomRows rows_{table_, scale_, dice_};
  NaiveTable model_{table_};
  std::shared_ptr<const Rows> live_ = std::make_shared<const Rows>();
  std::map<int64_t, std::shared_ptr<const Rows>> snapshots_;
  /// Of those that may be read, oldest first.
  std::vector<int64_t> snapshot_ids_;
  bool overlapping_ = dice_.OneIn(2);

  std::vector<int> all_columns_ = std::vector<int>(table_.pools.size());

  std::shared_ptr<FakeClock> store_clock_ = std::make_shared<FakeClock>();
  std::shared_ptr<MemoryFileSystem> store_ = std::make_shared<MemoryFileSystem>(store_clock_);
  TempDirectory spills_;
  Context context_;
  std::vector<Write> unfinished_;

 private:
  void TakeStep(int step);
  void CheckRandomRead();
  Rows ReadSplit(ScanPlan plan, const std::shared_ptr<const Split>& split, const std::vector<int>& columns) const;
  Rows ReadSplitsInOrder(ScanOptions options) const;

  std::string log_ = table_.Describe();
};

/// Runs the histories that `make` gives for `count` seeds. LIMNO_SEEDS=FIRST,COUNT runs other seeds, or the one that
/// failed. Returns whether it ran the usual ones.
bool RunHistories(int count, const std::function<std::unique_ptr<History>(int seed)>& make);

}  // namespace limno
