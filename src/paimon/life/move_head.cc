#include "paimon/life/move_head.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_set>

#include "base/try.h"
#include "io/files.h"
#include "paimon/features.h"
#include "paimon/life/branches.h"
#include "paimon/life/option_changes.h"
#include "paimon/life/sweep.h"
#include "paimon/life/tags.h"
#include "paimon/metadata/holds.h"
#include "paimon/metadata/paths.h"
#include "paimon/write/option_switch.h"
#include "paimon/write/snapshot_writer.h"
#include "table/cleaner.h"
#include "table/commit_loop.h"

namespace limno::paimon {
namespace {

Error Diverged(const Store& store, const Store& branch, std::string_view what) {
  const std::string name = store.address().branch.empty() ? "main" : store.address().branch;
  return Fail(ErrorKind::kConflict, "{0} cannot move forward to \"{1}\", which lacks {0}'s {2}", name,
              branch.address().branch, what);
}

Status CheckDescends(const Store& store, const Store& branch) {
  for (const int64_t id : LIMNO_TRY(store.ListNumbered("schema"))) {
    if (id > branch.schema().id) break;
    if (LIMNO_TRY(store.SchemaAt(id))->fingerprint != LIMNO_TRY(branch.SchemaAt(id))->fingerprint) {
      return Diverged(store, branch, std::format("schema {}", id));
    }
  }
  if (store.snapshot() == nullptr) return {};
  const Result<Holder> same = FindSnapshot(branch, store.snapshot()->id);
  if (!IsNotFound(same) && LIMNO_TRY(same).snapshot().delta_list == store.snapshot()->delta_list) return {};
  return Diverged(store, branch, "latest snapshot");
}

// Altering checked the new options only against the files of that time.
Status CheckReadAlike(const Store& files, const TableSchema& later, bool was_empty) {
  if (files.snapshot() == nullptr || files.schema().id >= later.id) return {};
  Status alike = was_empty ? CheckOptionChanges(files.schema(), later, /*has_rows=*/true) : Status{};
  if (alike.ok()) alike = CheckFilesKeepMeaning(files, later);
  if (alike.ok() || alike.error().kind != ErrorKind::kInvalid) return alike;
  const std::string& why = alike.error().message;
  return Fail(ErrorKind::kConflict, "snapshot {} does not suit the later schema {}: {}", files.snapshot()->id, later.id,
              why.substr(0, why.find(';')));
}

Status PublishCopy(const Store& store, const Store& branch, std::string_view kind, int64_t id,
                   std::function<Result<bool>()> base_unchanged) {
  const std::string name = std::format("{}-{}", kind, id);
  const VersionFile version{
      std::format("{}/{}", store.branch_root(), kind), name,
      LIMNO_TRY(ReadFile(store.context().file_system(), NumberedPath(branch.address(), kind, id))), RivalOf(name),
      std::move(base_unchanged)};
  if (LIMNO_TRY(Publish(version, store.context())) == Attempt::kCommitted) return {};
  return Diverged(store, branch, std::format("{} {}", kind, id));
}

Status CopySnapshots(const Store& store, const Store& branch, int64_t head) {
  FileSystem& file_system = store.context().file_system();
  for (int64_t id = head + 1; id <= branch.snapshot()->id; ++id) {
    // An expiry of the branch that has removed the original may not have seen the copy.
    const auto sound = [&]() -> Result<bool> {
      return LIMNO_TRY(file_system.Exists(NumberedPath(branch.address(), "snapshot", id))) &&
             (id == 1 || LIMNO_TRY(file_system.Exists(NumberedPath(store.address(), "snapshot", id - 1))));
    };
    LIMNO_TRY(PublishCopy(store, branch, "snapshot", id, sound));
  }
  LIMNO_TRY(ReplaceWithoutChecksum(store.branch_root() + "/snapshot/LATEST", std::to_string(branch.snapshot()->id),
                                   store.context()));
  for (const Tag& tag : LIMNO_TRY(ListTags(branch.address()))) {
    if (tag.snapshot.id <= head || tag.snapshot.id > branch.snapshot()->id) continue;
    const std::string json = LIMNO_TRY(ReadFile(file_system, NamedPath(branch.address(), "tag", tag.name)));
    LIMNO_TRY(file_system.CreateIfAbsent(NamedPath(store.address(), "tag", tag.name), json));
  }
  return {};
}

// The files of `a` that `b` lacks.
Files Beyond(const Partition& a, const Partition& b) {
  std::unordered_set<std::string> identities;
  for (const File& file : b.buckets | std::views::values | std::views::join) identities.insert(file->Identity());
  Files files;
  std::ranges::copy_if(a.buckets | std::views::values | std::views::join, std::back_inserter(files),
                       [&](const File& file) { return !identities.contains(file->Identity()); });
  return files;
}

// Snapshots are numbered without gaps, so a branch that has expired some of its own comes over as one commit.
Status CommitDifference(const Store& store, const Store& branch) {
  SnapshotFiles wanted = LIMNO_TRY(SnapshotFiles::Load(branch));
  const auto change = [&](SnapshotFiles& files) -> Status {
    LIMNO_TRY(CheckDescends(files.store(), branch));
    std::set<std::string> rows;
    for (SnapshotFiles* side : {&files, &wanted}) {
      for (const Partition* partition : LIMNO_TRY(side->Select({}))) rows.insert(partition->row);
    }
    for (const std::string& row : rows) {
      const Partition old = *LIMNO_TRY(files.Find(row));
      const Partition& now = *LIMNO_TRY(wanted.Find(row));
      if (const Files gone = Beyond(old, now); !gone.empty()) files.Remove(gone);
      for (const File& file : Beyond(now, old)) files.Add(file);
      files.SwapIndexes(old.indexes, now.indexes);
    }
    return {};
  };
  NewFiles none(store.context());
  LIMNO_TRY(CommitSnapshot(store.address(), {"OVERWRITE"}, change, none));
  return {};
}

// The ids after the target will be used again, for other rows.
Status ForgetAfter(const Holder& target) {
  const Store& store = target.store;
  const Context& context = store.context();
  const int64_t id = target.snapshot().id;
  const std::vector<std::string> branches = LIMNO_TRY(ListBranches(store.address()));
  for (const Tag& tag : LIMNO_TRY(ListTags(store.address()))) {
    if (tag.snapshot.id <= id) continue;
    // A branch that started later still shares the target's files.
    LIMNO_TRY(std::ranges::contains(branches, tag.name, BaseTagOf)
                  ? ReplaceWithoutChecksum(NamedPath(store.address(), "tag", tag.name),
                                           LIMNO_TRY(SnapshotFileOf(target)), context)
                  : RemoveTag(store, tag.name));
  }
  const std::vector<int64_t> changelogs = LIMNO_TRY(ChangelogIds(store));
  for (const int64_t changelog : changelogs | std::views::reverse) {
    if (changelog < id) break;
    LIMNO_TRY(RemoveWithChecksum(store.branch_root() + "/changelog/LATEST", context));
    LIMNO_TRY(RemoveWithChecksum(NumberedPath(store.address(), "changelog", changelog), context));
  }
  for (const Consumer& consumer : LIMNO_TRY(ListConsumers(store.address()))) {
    if (consumer.next_snapshot <= id + 1) continue;
    const std::string path = NamedPath(store.address(), "consumer", consumer.id);
    LIMNO_TRY(ReplaceWithoutChecksum(path, std::format(R"({{"nextSnapshot": {}}})", id + 1), context));
  }
  return {};
}

// Puts the snapshot back if a commit has built on it.
Status RemoveLatest(const Store& store, int64_t id) {
  FileSystem& file_system = store.context().file_system();
  const std::string path = NumberedPath(store.address(), "snapshot", id);
  const std::string json = LIMNO_TRY(ReadFile(file_system, path));
  LIMNO_TRY(RemoveWithChecksum(path, store.context()));
  if (!LIMNO_TRY(file_system.Exists(NumberedPath(store.address(), "snapshot", id + 1)))) return {};
  LIMNO_TRY(file_system.CreateIfAbsent(path, json));
  return Fail(ErrorKind::kConflict, "snapshot {} was committed meanwhile; stop the writers and roll back again",
              id + 1);
}

}  // namespace

Status MoveForward(const Store& store, const Store& branch) {
  LIMNO_TRY(CheckWritable(store.schema()));
  LIMNO_TRY(CheckDescends(store, branch));
  LIMNO_TRY(CheckReadAlike(branch, store.schema(), store.snapshot() == nullptr));
  for (int64_t id = store.schema().id + 1; id <= branch.schema().id; ++id) {
    LIMNO_TRY(PublishCopy(store, branch, "schema", id, [] { return true; }));
  }
  const int64_t head = store.snapshot() == nullptr ? 0 : store.snapshot()->id;
  if (branch.snapshot() == nullptr || branch.snapshot()->id == head) return {};
  const bool has_next =
      LIMNO_TRY(store.context().file_system().Exists(NumberedPath(branch.address(), "snapshot", head + 1)));
  return has_next ? CopySnapshots(store, branch, head) : CommitDifference(store, branch);
}

Status MoveBack(const Store& store, int64_t snapshot_id) {
  LIMNO_TRY(CheckWritable(store.schema()));
  FileSystem& file_system = store.context().file_system();
  const Holder source = LIMNO_TRY(FindSnapshot(store, snapshot_id));
  const Holder target{NumberedPath(store.address(), "snapshot", snapshot_id), source.store};
  const std::string hints = store.branch_root() + "/snapshot/";
  const std::vector<int64_t> ids = LIMNO_TRY(store.SnapshotIds());
  if (ids.empty() || snapshot_id > ids.back()) return Invalid("snapshot {} is not in the history", snapshot_id);

  LIMNO_TRY(CheckReadAlike(LIMNO_TRY(source.store.WithSchema(source.snapshot().schema_id)), store.schema(),
                           /*was_empty=*/false));
  LIMNO_TRY(ForgetAfter(source));
  // Without hints, readers list the snapshots.
  LIMNO_TRY(RemoveWithChecksum(hints + "LATEST", store.context()));
  if (source.path != target.path) {
    LIMNO_TRY(RemoveWithChecksum(hints + "EARLIEST", store.context()));
    LIMNO_TRY(file_system.CreateIfAbsent(target.path, LIMNO_TRY(SnapshotFileOf(source))));
  }
  for (const int64_t id : ids | std::views::reverse) {
    if (id <= snapshot_id) break;
    LIMNO_TRY(SnapshotFileOf(target));  // An expiry may have taken it.
    LIMNO_TRY(RemoveLatest(store, id));
  }
  return file_system.Replace(hints + "LATEST", std::to_string(snapshot_id));
}

}  // namespace limno::paimon
