#pragma once

#include <map>
#include <optional>
#include <set>

#include "iceberg/metadata/change.h"
#include "iceberg/read/live_files.h"

namespace limno::iceberg {

/// What a snapshot has taken over of the deletes on a data file that stays.
struct Coverage {
  /// It needs no equality delete up to this sequence number.
  int64_t keys_up_to = 0;
  /// Of the position deletes that it has, it needs only this one, if any.
  Entry kept;
};

/// What one snapshot changes.
struct Edit {
  /// Empty is "append", "delete" or "overwrite", by what is added and removed.
  std::string operation;
  Entries added;
  /// Data files, from `SnapshotBuilder::Live`.
  Entries removed;
  /// By path.
  std::map<std::string, Coverage> covered;
  /// Removes the delete files that nothing needs afterwards. That is done anyway if a file is removed or covered.
  bool tidies = false;
  /// Rewrites all manifests in the order of their partitions.
  bool regroups = false;
  /// Makes a snapshot even if no file changes.
  bool always = false;
  Properties summary;
};

/// Fails unless the table has the branch. It always has the main one.
Status CheckBranch(const Store& store, std::string_view branch);

/// Adds snapshots to a branch, one on top of another, for one attempt at a commit.
class SnapshotBuilder {
 public:
  /// `new_files` outlives it.
  SnapshotBuilder(Store base, std::string branch, NewFiles& new_files);

  /// With the snapshots so far.
  const Store& store() const { return store_; }
  const Snapshot* head() const { return store_.metadata().Head(branch_); }
  /// Of the head. Valid until the next snapshot.
  Result<const LiveFiles*> Live();
  Result<std::vector<ManifestFile>> Manifests() const;

  /// Adds no snapshot if nothing would change.
  Status Add(Edit edit);
  /// They are committed only together with a snapshot.
  Status Apply(std::vector<Update> updates);
  /// The id of a spec without partitions, which it adds if there is none.
  Result<int32_t> UnpartitionedSpec();

  const Change& change() const { return change_; }
  /// The last snapshot that it added.
  std::optional<int64_t> snapshot_id() const { return snapshot_id_; }
  /// Those of all files that its snapshots add.
  const std::vector<std::string>& added_paths() const { return added_paths_; }

 private:
  Result<std::vector<ManifestFile>> NextManifests(const Snapshot& snapshot, const Edit& edit);

  Store store_;
  std::string branch_;
  NewFiles& new_files_;
  Change change_;
  std::optional<LiveFiles> live_;
  std::optional<int64_t> snapshot_id_;
  std::vector<std::string> added_paths_;
};

/// Calls `build` on the newest version of the table and commits its snapshots, again and again while it loses the race.
/// Returns the last one's id. `new_files` lets go of the files that they add, or of all if the outcome is unknown.
Result<std::optional<int64_t>> CommitSnapshots(const Store& opened, std::string_view branch,
                                               const std::function<Status(SnapshotBuilder&)>& build,
                                               NewFiles& new_files);

/// Whether files that were begun at this time are old enough for a cleaner to have taken them for orphans.
bool MayHaveBeenCleaned(int64_t started_millis, const Context& context);
Status CheckStillThere(const Store& store, const Entries& files);

/// The delete files that no data file would need after the edit.
Entries UnneededDeletes(const LiveFiles& live, const Edit& edit);

}  // namespace limno::iceberg
