#include "table/history.h"

#include <algorithm>
#include <exception>
#include <filesystem>
#include <numeric>

#include <gtest/gtest.h>

#include "base/text.h"

namespace limno {
namespace {

const char* const kSeeds = std::getenv("LIMNO_SEEDS");

Rows Sorted(Rows rows) {
  std::sort(rows.data(), rows.data() + rows.size());
  return rows;
}

}  // namespace

void RequireSame(Rows read, Rows expected) {
  read = Sorted(std::move(read));
  expected = Sorted(std::move(expected));
  const auto [ours, theirs] = std::ranges::mismatch(read, expected);
  if (ours == read.end() && theirs == expected.end()) return;
  const bool surplus = theirs == expected.end() || (ours != read.end() && *ours < *theirs);
  throw std::runtime_error("read " + std::to_string(read.size()) + " rows for " + std::to_string(expected.size()) +
                           (surplus ? ", with" : ", without") + " the ranks " +
                           testing::PrintToString((surplus ? *ours : *theirs).ranks));
}

void Require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

History::History(const Scale& scale, int seed) : scale_(scale), dice_((uint64_t{1} << 32) * scale.keys + seed) {
  ContextOptions resources = table_.resources;
  resources.file_system = store_;
  resources.temp_directory = spills_.path();
  context_ = Context(resources);
  std::iota(all_columns_.begin(), all_columns_.end(), 0);
}

void History::Run() {
  Must(Table::Create(kLocation, table_.definition, context_));
  for (int step = 0; step < scale_.steps; ++step) TakeStep(step);
  while (!unfinished_.empty()) EndWrite(dice_.Below(unfinished_.size()));
  CheckScan({}, NaiveFilter(), all_columns_, *live_);
  Finish();
  CheckScan({}, NaiveFilter(), all_columns_, *live_);
  Require(std::filesystem::is_empty(spills_.path()), "left spill files");
}

void History::TakeStep(int step) {
  if (!TakeOwnStep(step)) {
    BeginWrite(step);
    // A write that stays open lets other commits come between its start and its end.
    if (!overlapping_ || !dice_.OneIn(3)) EndWrite(unfinished_.size() - 1);
  }
  if (!unfinished_.empty() && dice_.OneIn(3)) EndWrite(dice_.Below(unfinished_.size()));
  if (unfinished_.empty()) rows_.AdvanceSequence();
  if (dice_.OneIn(2)) CheckRandomRead();
}

void History::BeginWrite(int step) {
  const bool overwrite = dice_.OneIn(14) && MayOverwrite();
  Write write{step, overwrite, rows_.Next(step, !overwrite)};
  Log("step " + std::to_string(step) + (overwrite ? ": overwrite " : ": write ") +
      std::to_string(write.changes.size()));
  write.writer = Must(Handle().NewWriter({.overwrite = overwrite, .row_kind_column = kKindColumn}));
  WriteChanges(*write.writer, table_, write.changes, dice_);
  if (dice_.OneIn(2)) write.messages = Must(std::exchange(write.writer, nullptr)->Finish());
  unfinished_.push_back(std::move(write));
}

void History::EndWrite(size_t index) {
  Write write = std::move(unfinished_[index]);
  unfinished_.erase(unfinished_.begin() + static_cast<int>(index));
  const bool abort = dice_.OneIn(20);
  Log((abort ? "  abort " : "  commit ") + std::to_string(write.step));
  if (abort) return Must(Handle().Abort(write.messages));
  const std::optional<CommitResult> result = Commit(write.writer ? Must(write.writer->Finish()) : write.messages);
  if (!result) return Log("  conflict");
  model_.Commit(write.changes, write.overwrite);
  live_ = std::make_shared<const Rows>(model_.LiveRows());
  Remember(result->snapshot_id);
}

void History::ChangeRows(bool deletes) {
  const NaiveFilter filter = NaiveFilter::Random(table_, *live_, dice_);
  const Expression expression = filter.ToExpression(table_);
  const auto matches = [&](const Row& row) { return filter.Test(row) == NaiveFilter::Truth::kTrue; };
  const int64_t matching = std::ranges::count_if(*live_, matches);
  ChangeResult result;
  if (deletes) {
    Log("delete " + std::to_string(matching));
    result = Must(Handle().Delete(expression));
    model_.Delete(matches);
  } else {
    const bool moves = !table_.keyed() && !table_.partition.empty() && dice_.OneIn(2);
    const int column = moves ? dice_.Pick(table_.partition) : table_.few;
    const int rank = dice_.Below(table_.pools[column]->size() + 1) - 1;
    Log("update " + table_.Name(column) + " of " + std::to_string(matching));
    result = Must(Handle().Update(expression, {{table_.Name(column), table_.pools[column]->LiteralOf(rank)}}));
    model_.Update(matches, column, rank);
  }
  Require(result.rows == matching, "it changed " + std::to_string(result.rows) + " rows");
  live_ = std::make_shared<const Rows>(model_.LiveRows());
  Remember(result.snapshot_id);
}

Result<OptimizeResult> History::OptimizeWhile(OptimizeOptions options, std::function<void()> meanwhile) const {
  std::exception_ptr fault;
  options.progress = [&](int64_t /*done*/, int64_t /*total*/) {
    try {
      if (meanwhile) std::exchange(meanwhile, nullptr)();
    } catch (...) {
      fault = std::current_exception();
    }
  };
  Result<OptimizeResult> result = Handle().Optimize(options);
  if (fault) std::rethrow_exception(fault);
  return result;
}

// All snapshots of one commit have the same rows, unless only the last one lifts them.
void History::Remember(std::optional<int64_t> last) {
  Require(!last || !snapshots_.contains(*last), "a snapshot's id was used before");
  const std::vector<SnapshotInfo> history = Must(Handle().History());
  for (const SnapshotInfo& snapshot : history) {
    if (!snapshots_.emplace(snapshot.id, live_).second) continue;
    if (!table_.HidesLevelZero() || snapshot.id == history.back().id) snapshot_ids_.push_back(snapshot.id);
    Log("  snapshot " + std::to_string(snapshot.id) + " " + snapshot.kind);
  }
  Require(!last || *last == snapshot_ids_.back(), "the reported snapshot is not the latest");
}

void History::CheckRandomRead() {
  ScanOptions options;
  if (!snapshot_ids_.empty() && dice_.OneIn(4)) options.snapshot = dice_.Pick(snapshot_ids_);
  if (dice_.OneIn(5)) options.limit = dice_.Below(dice_.OneIn(2) ? 4 : live_->size() + 2);
  const NaiveFilter filter = dice_.OneIn(3) ? NaiveFilter() : NaiveFilter::Random(table_, *live_, dice_);
  options.filter = filter.ToExpression(table_);
  options.ordered = dice_.OneIn(3);
  std::vector<int> columns = all_columns_;
  if (dice_.OneIn(2)) {
    columns = dice_.Shuffled(columns);
    columns.resize(dice_.Between(1, 4));
  }
  CheckScan(options, filter, columns, options.snapshot ? *snapshots_.at(*options.snapshot) : *live_);
}

void History::CheckScan(ScanOptions options, const NaiveFilter& filter, const std::vector<int>& columns,
                        const Rows& rows) {
  for (const int column : columns) options.columns.push_back(table_.Name(column));
  Log("  scan " + Join(options.columns) + (options.ordered ? " ordered" : "") + " snapshot " +
      testing::PrintToString(options.snapshot) + " limit " + testing::PrintToString(options.limit));
  Rows expected;
  for (const Row& row : rows) {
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
    RequireSame(read, expected);
  }
  if (options.ordered) {
    Rows in_order = ReadSplitsInOrder(options);
    for (Row& row : in_order) row = row.Only(columns);
    Require(std::ssize(in_order) >= count && std::equal(read.begin(), read.end(), in_order.begin()),
            "the scan and its splits disagree");
  } else if (!options.limit && dice_.OneIn(3)) {
    Rows parts;
    for (const auto& split : plan.splits) parts.append_range(ReadSplit(plan, split, columns));
    RequireSame(parts, expected);
  }
}

Rows History::ReadSplit(ScanPlan plan, const std::shared_ptr<const Split>& split,
                        const std::vector<int>& columns) const {
  plan.splits = {split};
  return ReadRows(Handle(), plan, table_, columns);
}

// All columns of all matching rows, whose order within each split is checked.
Rows History::ReadSplitsInOrder(ScanOptions options) const {
  options.columns.clear();
  for (const int column : all_columns_) options.columns.push_back(table_.Name(column));
  options.limit.reset();
  const ScanPlan plan = Must(Handle().Plan(options));
  const std::vector<int> order = OrderOfSplits();
  const auto in_order = [&](const Row& a, const Row& b) {
    const auto differs = std::ranges::find_if(order, [&](int column) { return a.ranks[column] != b.ranks[column]; });
    return differs != order.end() && a.ranks[*differs] < b.ranks[*differs];
  };
  Rows rows;
  for (const auto& split : plan.splits) {
    const Rows part = ReadSplit(plan, split, all_columns_);
    Require(std::ranges::is_sorted(part, in_order), "a split is out of order");
    rows.append_range(part);
  }
  return rows;
}

bool RunHistories(int count, const std::function<std::unique_ptr<History>(int seed)>& make) {
  int first = 0;
  if (kSeeds != nullptr) {
    first = std::stoi(SplitList(kSeeds).at(0));
    count = std::stoi(SplitList(kSeeds).at(1));
  }
  for (int seed = first; seed < first + count; ++seed) {
    const std::unique_ptr<History> history = make(seed);
    try {
      history->Run();
    } catch (const std::exception& fault) {
      ADD_FAILURE() << "LIMNO_SEEDS=" << seed << ",1: " << fault.what() << "\n" << history->log();
      if (kSeeds == nullptr) return false;
    }
  }
  return kSeeds == nullptr;
}

}  // namespace limno
