#include "table/changelog_mirror.h"

#include "limno/follower.h"
#include "table/history.h"

namespace limno {

void ChangelogMirror::CatchUp(const Table& handle) {
  FollowOptions options{.columns = {"_row_kind"}, .consumer = "mirror"};
  for (const Field& field : table_.definition.schema) options.columns.push_back(field.name);
  const std::unique_ptr<Follower> follower = Must(handle.Follow(options));
  while (std::optional<ScanPlan> plan = Must(follower->Next())) {
    plan->options.ordered = true;
    Apply(ReadChanges(handle, *plan, table_));
  }
  if (const std::optional<int64_t> checkpoint = follower->checkpoint()) Must(follower->Acknowledge(*checkpoint));
}

void ChangelogMirror::Apply(const std::vector<Change>& changes) {
  if (is_input_) return upserts_.Commit(changes, /*overwrite=*/false);
  for (const Change& change : changes) {
    const int copies = copies_[change.row] += change.retracts ? -1 : 1;
    Require(copies == 0 || copies == 1, change.retracts ? "an absent row is retracted" : "a row is added twice");
  }
}

Rows ChangelogMirror::LiveRows() const {
  Rows rows = upserts_.LiveRows();
  for (const auto& [row, copies] : copies_) {
    if (copies > 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace limno
