#include "iceberg/refs.h"

#include <algorithm>

#include "iceberg/metadata/stream_progress.h"
#include "model/characters.h"

namespace limno::iceberg {
namespace {

std::string_view Noun(bool is_branch) { return is_branch ? "branch" : "tag"; }

Status Commit(const Store& store, const std::function<Result<std::vector<Update>>(const TableMetadata&)>& updates) {
  LIMNO_TRY(CommitChange(store, [&](const Store& newest, NewFiles& /*unused*/) -> Result<Change> {
    return Change{.updates = LIMNO_TRY(updates(newest.metadata()))};
  }));
  return {};
}

Result<SnapshotRef> FindRef(const TableMetadata& table, const std::string& name, bool is_branch) {
  const auto found = table.refs.find(name);
  if (found != table.refs.end() && found->second.is_branch == is_branch) return found->second;
  if (found != table.refs.end()) return Invalid("\"{}\" is a {}, not a {}", name, Noun(!is_branch), Noun(is_branch));
  std::vector<std::string> names;
  for (const auto& [other, ref] : table.refs) {
    if (ref.is_branch == is_branch) names.push_back(other);
  }
  return Fail(ErrorKind::kNotFound, "there is no {} \"{}\"{}", Noun(is_branch), name, DidYouMean(name, names));
}

// The branch keeps its own retention.
Result<std::vector<Update>> MoveBranch(const TableMetadata& table, std::string_view branch, int64_t snapshot_id) {
  const auto known = table.refs.find(branch);
  if (known != table.refs.end() && known->second.snapshot_id == snapshot_id) return std::vector<Update>{};
  SnapshotRef ref = known == table.refs.end() ? SnapshotRef{} : known->second;
  ref.snapshot_id = snapshot_id;
  std::vector<Update> updates = LIMNO_TRY(MoveProgress(table, branch, table.FindSnapshot(snapshot_id)));
  updates.emplace_back(SetRef{std::string(branch), ref});
  return updates;
}

}  // namespace

std::vector<Ref> RefsOf(const Store& store) {
  std::vector<Ref> refs;
  for (const auto& [name, ref] : store.metadata().refs) {
    refs.push_back(
        {name, ref.is_branch ? Ref::Kind::kBranch : Ref::Kind::kTag, ref.snapshot_id, ref.max_ref_age_millis});
  }
  return refs;
}

Status CreateRef(const Store& store, const Ref& ref) {
  const bool is_branch = ref.kind == Ref::Kind::kBranch;
  if (Trim(ref.name).empty() || !IsUtf8(ref.name)) return Invalid("a {} needs a name in UTF-8", Noun(is_branch));
  if (ref.max_age_millis.value_or(1) <= 0) return Invalid("the age of a {} must be above 0", Noun(is_branch));
  return Commit(store, [&](const TableMetadata& table) -> Result<std::vector<Update>> {
    if (const auto taken = table.refs.find(ref.name); taken != table.refs.end() || ref.name == kMainBranch) {
      return Fail(ErrorKind::kAlreadyExists, "there is a {} \"{}\" already",
                  Noun(taken == table.refs.end() || taken->second.is_branch), ref.name);
    }
    if (!ref.snapshot_id && table.Head(store.branch()) == nullptr) {
      return Fail(ErrorKind::kNotFound, "the table has no snapshot yet for the {} to name", Noun(is_branch));
    }
    const SnapshotRef created{.snapshot_id = ref.snapshot_id ? *ref.snapshot_id : table.Head(store.branch())->id,
                              .is_branch = is_branch,
                              .max_ref_age_millis = ref.max_age_millis};
    std::vector<Update> updates{SetRef{ref.name, created}};
    if (is_branch)
      updates.append_range(LIMNO_TRY(MoveProgress(table, ref.name, table.FindSnapshot(created.snapshot_id))));
    return updates;
  });
}

Status DropRef(const Store& store, const std::string& name, Ref::Kind kind) {
  if (name == kMainBranch) return Invalid("the main branch cannot be dropped");
  return Commit(store, [&](const TableMetadata& table) -> Result<std::vector<Update>> {
    LIMNO_TRY(FindRef(table, name, kind == Ref::Kind::kBranch));
    std::vector<Update> updates = LIMNO_TRY(MoveProgress(table, name, nullptr));
    updates.emplace_back(RemoveRef{name});
    return updates;
  });
}

Status FastForward(const Store& store, const std::string& branch) {
  return Commit(store, [&](const TableMetadata& table) -> Result<std::vector<Update>> {
    const int64_t target = LIMNO_TRY(FindRef(table, branch, true)).snapshot_id;
    if (table.Head() != nullptr && !std::ranges::contains(table.Ancestry(table.Head(branch)), table.Head())) {
      return Fail(ErrorKind::kConflict, "main cannot move forward to \"{}\", which lacks main's latest snapshot",
                  branch);
    }
    return MoveBranch(table, kMainBranch, target);
  });
}

Status Rollback(const Store& store, int64_t snapshot_id) {
  return Commit(store, [&](const TableMetadata& table) -> Result<std::vector<Update>> {
    const Snapshot* target = table.FindSnapshot(snapshot_id);
    if (target == nullptr) return Fail(ErrorKind::kNotFound, "there is no snapshot {}", snapshot_id);
    if (!std::ranges::contains(table.Ancestry(table.Head(store.branch())), target)) {
      return Invalid("snapshot {} is not in the history of the {} branch", snapshot_id, store.branch());
    }
    return MoveBranch(table, store.branch(), snapshot_id);
  });
}

}  // namespace limno::iceberg
