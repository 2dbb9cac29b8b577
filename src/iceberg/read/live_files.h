#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "iceberg/metadata/manifest.h"
#include "model/predicate.h"

namespace limno::iceberg {

/// The delete files that apply to one data file.
struct FileDeletes {
  /// One deletion vector, or position delete files.
  Entries positions;
  /// All equality delete files of its partition, and all global ones, oldest first. A list is here only if its last
  /// file applies; those that are not newer than the data file do not.
  std::vector<std::shared_ptr<const Entries>> keys;
};

class DeleteIndex {
 public:
  DeleteIndex() = default;
  /// The entries are live, and position deletes have the bounds of their paths.
  DeleteIndex(const TableMetadata& metadata, const Entries& deletes);

  FileDeletes For(const ManifestEntry& data) const;

 private:
  std::unordered_map<std::string, Entries> by_path_;
  /// These two are by `PartitionKey`.
  std::unordered_map<std::string, Entries> positions_;
  std::unordered_map<std::string, std::shared_ptr<Entries>> keys_;
  std::shared_ptr<Entries> global_keys_;
};

/// The one data file that a position delete file or a vector is for, if it is for one.
std::optional<std::string_view> OnlyTarget(const ContentFile& deletes);
/// Stable.
void SortByPartition(Entries& entries);
/// Tells the entries of a snapshot apart: one Puffin file holds many vectors.
std::string IdentityOf(const ContentFile& file);
/// Those of some files, in one string that is equal only for the same files.
std::string IdentityOf(const Entries& files);

/// A filter's view of partitions and files. For one thread at a time.
class FileFilter {
 public:
  /// `filter` is bound to `schema`. The store and the schema outlive it.
  FileFilter(const Store& store, Predicate filter, Fields schema)
      : store_(store), filter_(std::move(filter)), schema_(schema) {}

  const Predicate& predicate() const { return filter_; }
  Result<bool> MayMatch(const ManifestFile& manifest);
  /// How many of a data file's stored rows it keeps. Of a delete file, only the partition counts.
  Result<Match> MatchFile(const ContentFile& file);

 private:
  struct Projection {
    Schema fields;
    Predicate inclusive;
    Predicate strict;
  };

  Result<const Projection*> ProjectionOf(int32_t spec_id);

  const Store& store_;
  Predicate filter_;
  Fields schema_;
  std::map<int32_t, Projection> projections_;
};

/// A snapshot's live files. Entries have only the metrics that finding them needs, so they must not be written again.
struct LiveFiles {
  /// Those in which `filter` may keep rows, and their deletes. A null snapshot has none.
  static Result<LiveFiles> Load(const Store& store, const Snapshot* snapshot, FileFilter& filter);
  static Result<LiveFiles> LoadAll(const Store& store, const Snapshot* snapshot);

  /// Within a partition, oldest first.
  Entries data;
  Entries deletes;
  DeleteIndex index;
  /// From `LoadAll`: the path of the manifest that has each entry.
  std::unordered_map<const ManifestEntry*, std::shared_ptr<const std::string>> manifests;
};

/// The entries of each of the manifests, in parallel. See `ReadManifest`.
Result<std::vector<Entries>> ReadManifests(const Store& store, std::span<const ManifestFile> manifests,
                                           std::optional<std::span<const int32_t>> metric_ids);

}  // namespace limno::iceberg
