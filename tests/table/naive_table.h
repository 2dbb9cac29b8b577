#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <vector>

#include "table/random_table.h"

namespace limno {

/// The rank of each column's value. Rows have some fixed order, which is not that of keys.
struct Row {
  static constexpr int kMostColumns = 12;

  /// These columns alone, moved to the front.
  Row Only(const std::vector<int>& columns) const;

  bool operator==(const Row& other) const { return std::memcmp(ranks, other.ranks, sizeof ranks) == 0; }
  bool operator<(const Row& other) const { return std::memcmp(ranks, other.ranks, sizeof ranks) < 0; }

  int ranks[kMostColumns] = {};
};

using Rows = std::vector<Row>;

struct Change {
  Row row;
  bool retracts = false;
};

/// What a table must hold: a map that takes each committed row in turn.
class NaiveTable {
 public:
  explicit NaiveTable(const RandomTable& table);

  void Commit(const std::vector<Change>& changes, bool overwrite);
  void Delete(const std::function<bool(const Row&)>& matches);
  void Update(const std::function<bool(const Row&)>& matches, int column, int rank);
  void Reset(const Rows& rows);
  Rows LiveRows() const;

 private:
  void RemoveOverwritten(const std::vector<Change>& changes);
  void Merge(const Row& row, Row& stored) const;
  bool IsOlder(const Row& row, const Row& stored) const;

  const RandomTable& table_;
  std::vector<int> identity_;
  std::map<Row, Change> latest_;
};

/// A filter on ranks, with SQL's logic.
struct NaiveFilter {
  enum class Truth { kFalse, kUnknown, kTrue };

  /// Its constants are often those of `sample`.
  static NaiveFilter Random(const RandomTable& table, const Rows& sample, Dice& dice, int depth = 0);

  Truth Test(const Row& row) const;
  Expression ToExpression(const RandomTable& table) const;

  Expression::Op op = Expression::Op::kAnd;
  int column = 0;
  const ValuePool* pool = nullptr;
  std::vector<int> constants;
  std::vector<NaiveFilter> children;
};

}  // namespace limno
