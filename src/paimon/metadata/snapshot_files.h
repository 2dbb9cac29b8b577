#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paimon/metadata/manifest.h"

namespace limno::paimon {

using File = std::shared_ptr<const ManifestEntry>;
using Files = std::vector<File>;

/// A copy to which `edit` was applied.
File Edited(const File& file, auto edit) {
  auto copy = std::make_shared<ManifestEntry>(*file);
  edit(*copy);
  return copy;
}

/// The live files of one partition.
struct Partition {
  /// As manifests store it.
  std::string row;
  std::vector<Value> values;
  std::string directory;
  /// In the order of their commits. None is empty.
  std::map<int32_t, Files> buckets;
  std::vector<IndexEntry> indexes;

  /// The number of fixed buckets that its files were spread over, or `otherwise` if it has none.
  int32_t BucketCount(int32_t otherwise) const;
  /// Above that of all the bucket's rows.
  int64_t NextSequence(int32_t bucket) const;
  std::vector<IndexEntry> HashIndexes() const;
};

/// A partition without files.
Result<Partition> NewPartition(const Store& store, std::string row);

/// The manifests of a snapshot, oldest first.
Result<std::vector<ManifestFile>> ReadManifestLists(const Store& store);
/// The entries of each manifest.
Result<std::vector<Files>> ReadManifests(const Store& store, std::span<const ManifestFile> manifests);
/// Drops each deletion together with the addition that it cancels, if that is there.
void CancelDeleted(Files& entries);

/// The files of a store's snapshot, read only for the partitions that are asked for, and the changes that a commit
/// makes to them. For one thread at a time.
class SnapshotFiles {
 public:
  static Result<SnapshotFiles> Load(Store store);
  /// As if the table had no files.
  explicit SnapshotFiles(Store store) : store_(std::move(store)) {}

  const Store& store() const { return store_; }
  const std::vector<ManifestFile>& manifests() const { return manifests_; }

  /// It may be empty. It stays valid, and shows later changes.
  Result<const Partition*> Find(const std::string& row);
  /// Those that have files and in which `filter` may keep rows, in the order of their values.
  Result<std::vector<const Partition*>> Select(const Predicate& filter);

  /// The partition must have been found, unless it never is.
  void Add(const File& file);
  /// Removes files of one partition, which partition has been found. Unless all are live, returns false and removes
  /// none.
  bool Remove(const Files& files);
  /// Replaces the index of the same bucket and type. Its partition has been found.
  void SetIndex(const IndexEntry& index);
  /// Removes the first indexes by name, and adds the others. Their partition has been found.
  void SwapIndexes(std::span<const IndexEntry> removed, std::span<const IndexEntry> added);
  void AddChangelog(const Files& files) { changelog_.append_range(files); }
  /// Removes all files and indexes of a partition that has been found.
  void Clear(const std::string& row);

  /// Leaves files that were added and then removed out of the changes.
  void DropPassingFiles() { CancelDeleted(delta_); }
  /// The manifest entries of the changes.
  const Files& delta() const { return delta_; }
  const Files& changelog() const { return changelog_; }
  bool indexes_changed() const { return indexes_changed_; }
  std::vector<const IndexEntry*> AllIndexes() const;

 private:
  struct Slot {
    Partition partition;
    /// What the manifests read so far say, by their position, until the partition is resolved.
    std::map<size_t, Files> entries;
    bool resolved = false;
  };

  Status ReadWhere(const std::function<bool(const ManifestFile&)>& wanted);
  Result<Slot*> SlotOf(const std::string& row);
  static void Resolve(Slot& slot);

  Store store_;
  std::vector<ManifestFile> manifests_;
  std::vector<size_t> unread_;
  std::map<std::string, Slot> slots_;
  Files delta_;
  Files changelog_;
  bool indexes_changed_ = false;
};

}  // namespace limno::paimon
