#pragma once

#include <map>
#include <string>
#include <vector>

#include "limno/table.h"
#include "table/dice.h"
#include "table/value_pool.h"

namespace limno {

/// How big a random table and its history are.
struct Scale {
  int keys;
  int most_rows_per_write;
  int steps;
  /// The unit of the sizes of files, buffers and splits, small enough that rows roll over and spill.
  int64_t small_bytes;
  /// Whether all rows go to one bucket, which makes its files long.
  bool one_bucket = false;
  bool iceberg = false;
};

/// A table's definition, and the part that each column plays in it. Columns are given by position.
struct RandomTable {
  RandomTable(const Scale& scale, Dice& dice);

  bool keyed() const { return !key.empty(); }
  bool Has(const std::string& option, const std::string& value) const;
  bool MergesColumns() const { return Has("merge-engine", "partial-update") || Has("merge-engine", "aggregation"); }
  bool KeepsNewest() const { return !MergesColumns() && !Has("merge-engine", "first-row"); }
  /// Whether rows show only once a compaction has lifted them.
  bool HidesLevelZero() const {
    return keyed() && (Has("deletion-vectors.enabled", "true") || Has("merge-engine", "first-row"));
  }
  const std::string& Name(int column) const { return definition.schema[column].name; }
  std::string Describe() const;

  TableDefinition definition;
  ContextOptions resources;
  std::vector<const ValuePool*> pools;

  std::vector<int> partition;
  /// The primary key in its order, without the partition columns.
  std::vector<int> key;
  /// The key column with many values.
  int spread = -1;
  std::vector<int> sequence;
  bool descending = false;
  /// The number of the step that made a row and its place there, which together tell all rows apart.
  int step = -1;
  int position = -1;
  /// A column of few values that plays no other part.
  int few = -1;
  int many = -1;
  int nested = -1;

  /// The primary key lacks the partition columns.
  bool crosses_partitions = false;
  /// The aggregate functions that options name.
  std::map<int, std::string> functions;
  /// The sequence group of `position`.
  std::vector<int> group;
};

}  // namespace limno
