#pragma once

#include <map>
#include <optional>

#include "table/naive_table.h"

namespace limno {

/// Rebuilds a table from its changelog alone, with a new follower for each catching up.
class ChangelogMirror {
 public:
  explicit ChangelogMirror(const RandomTable& table) : table_(table), upserts_(table) {}

  /// Fails the test on a change that does not follow from those before it.
  void CatchUp(const Table& handle);
  Rows LiveRows() const;

 private:
  void Apply(const std::vector<Change>& changes);

  const RandomTable& table_;
  /// The input is merged again. Other changelogs add and retract whole rows.
  bool is_input_ = table_.Has("changelog-producer", "input");
  NaiveTable upserts_;
  std::map<Row, int> copies_;
};

}  // namespace limno
