#include "table/naive_table.h"

#include <algorithm>
#include <set>

#include "model/schema.h"

namespace limno {
namespace {

using Op = Expression::Op;
using Truth = NaiveFilter::Truth;

bool Compares(Op op, int left, int right) {
  switch (op) {
    case Op::kLess:
      return left < right;
    case Op::kLessOrEqual:
      return left <= right;
    case Op::kGreater:
      return left > right;
    case Op::kGreaterOrEqual:
      return left >= right;
    default:
      return left == right;
  }
}

int Aggregate(const std::string& function, int older, int newer) {
  if (function == "first_value") return older;
  if (function == "last_value") return newer;
  if (older == kNull || newer == kNull) return std::max(older, newer);
  if (function == "min") return std::min(older, newer);
  if (function == "max") return std::max(older, newer);
  return function == "first_non_null_value" ? older : newer;
}

NaiveFilter RandomTest(const RandomTable& table, const Rows& sample, Dice& dice) {
  NaiveFilter test{.op = Op::kIsNull, .column = dice.Below(table.pools.size())};
  if (table.keyed() && dice.OneIn(3)) test.column = dice.Pick(table.key);
  test.pool = table.pools[test.column];
  if (IsNested(test.pool->type()) || dice.OneIn(8)) return test;
  test.op = dice.Pick({Op::kEqual, Op::kIn, Op::kLess, Op::kLessOrEqual, Op::kGreater, Op::kGreaterOrEqual});
  for (int count = test.op == Op::kIn ? dice.Pick({1, 3, 20}) : 1; count > 0; --count) {
    const bool sampled = !sample.empty() && dice.OneIn(2);
    test.constants.push_back(sampled ? dice.Pick(sample).ranks[test.column] : dice.Below(test.pool->size()));
  }
  return test;
}

// Pins the whole key, which lets a scan skip buckets.
NaiveFilter Lookup(const RandomTable& table, const Row& row) {
  NaiveFilter all;
  for (const int column : table.keyed() ? table.key : std::vector{table.position}) {
    all.children.push_back({Op::kEqual, column, table.pools[column], {row.ranks[column]}});
  }
  return all;
}

}  // namespace

Row Row::Only(const std::vector<int>& columns) const {
  Row part;
  for (size_t i = 0; i < columns.size(); ++i) part.ranks[i] = ranks[columns[i]];
  return part;
}

NaiveTable::NaiveTable(const RandomTable& table)
    : table_(table), identity_(table.keyed() ? table.key : std::vector{table.step, table.position}) {
  if (table.keyed() && !table.crosses_partitions) identity_.append_range(table.partition);
}

void NaiveTable::Commit(const std::vector<Change>& changes, bool overwrite) {
  if (overwrite) RemoveOverwritten(changes);
  const bool ignore_delete = table_.Has("ignore-delete", "true");
  for (const Change& change : changes) {
    if (change.retracts && ignore_delete) continue;
    const auto [entry, is_new] = latest_.try_emplace(change.row.Only(identity_), change);
    Change& stored = entry->second;
    if (table_.KeepsNewest() && !IsOlder(change.row, stored.row)) stored = change;
    if (table_.MergesColumns() && !is_new) Merge(change.row, stored.row);
  }
}

void NaiveTable::Merge(const Row& row, Row& stored) const {
  const bool group_is_newer = row.ranks[table_.position] >= stored.ranks[table_.position];
  for (int column = 0; column < std::ssize(table_.pools); ++column) {
    // A key stays in its first partition.
    if (std::ranges::contains(table_.partition, column)) continue;
    std::string function = table_.functions.contains(column) ? table_.functions.at(column) : "last_non_null_value";
    if (!table_.group.empty() && (column == table_.position || std::ranges::contains(table_.group, column))) {
      function = group_is_newer ? "last_value" : "first_value";
    }
    stored.ranks[column] = Aggregate(function, stored.ranks[column], row.ranks[column]);
  }
}

void NaiveTable::Reset(const Rows& rows) {
  latest_.clear();
  for (const Row& row : rows) latest_[row.Only(identity_)] = {row};
}

void NaiveTable::Delete(const std::function<bool(const Row&)>& matches) {
  std::erase_if(latest_, [&](const auto& entry) { return matches(entry.second.row); });
}

void NaiveTable::Update(const std::function<bool(const Row&)>& matches, int column, int rank) {
  for (auto& [identity, change] : latest_) {
    if (matches(change.row)) change.row.ranks[column] = rank;
  }
}

Rows NaiveTable::LiveRows() const {
  Rows rows;
  for (const auto& [identity, change] : latest_) {
    if (!change.retracts) rows.push_back(change.row);
  }
  return rows;
}

void NaiveTable::RemoveOverwritten(const std::vector<Change>& changes) {
  const bool all = table_.partition.empty() || table_.Has("dynamic-partition-overwrite", "false");
  std::set<Row> written;
  for (const Change& change : changes) written.insert(change.row.Only(table_.partition));
  std::erase_if(latest_,
                [&](const auto& entry) { return all || written.contains(entry.second.row.Only(table_.partition)); });
}

bool NaiveTable::IsOlder(const Row& row, const Row& stored) const {
  for (const int column : table_.sequence) {
    const int ours = row.ranks[column];
    const int theirs = stored.ranks[column];
    if (ours == theirs) continue;
    if (ours == kNull || theirs == kNull) return ours == kNull;
    return table_.descending ? ours > theirs : ours < theirs;
  }
  return false;
}

NaiveFilter NaiveFilter::Random(const RandomTable& table, const Rows& sample, Dice& dice, int depth) {
  if (!sample.empty() && dice.OneIn(6)) return Lookup(table, dice.Pick(sample));
  if (depth == 2 || dice.OneIn(2)) return RandomTest(table, sample, dice);
  NaiveFilter filter{.op = dice.Pick({Op::kAnd, Op::kOr, Op::kNot})};
  for (int count = filter.op == Op::kNot ? 1 : 2; count > 0; --count) {
    filter.children.push_back(Random(table, sample, dice, depth + 1));
  }
  return filter;
}

Truth NaiveFilter::Test(const Row& row) const {
  if (op == Op::kNot) return static_cast<Truth>(2 - static_cast<int>(children[0].Test(row)));
  if (op == Op::kIsNull) return row.ranks[column] == kNull ? Truth::kTrue : Truth::kFalse;
  Truth truth = op == Op::kAnd ? Truth::kTrue : Truth::kFalse;
  for (const NaiveFilter& child : children) {
    truth = op == Op::kAnd ? std::min(truth, child.Test(row)) : std::max(truth, child.Test(row));
  }
  for (const int constant : constants) {
    if (constant == kNull || row.ranks[column] == kNull) {
      truth = Truth::kUnknown;
    } else if (Compares(op, pool->FilterRank(row.ranks[column]), pool->FilterRank(constant))) {
      return Truth::kTrue;
    }
  }
  return truth;
}

Expression NaiveFilter::ToExpression(const RandomTable& table) const {
  Expression expression{.op = op, .column = pool == nullptr ? "" : table.Name(column)};
  for (const int rank : constants) expression.literals.push_back(pool->LiteralOf(rank));
  for (const NaiveFilter& child : children) expression.children.push_back(child.ToExpression(table));
  return expression;
}

}  // namespace limno
