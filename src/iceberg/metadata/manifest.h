#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "iceberg/metadata/store.h"
#include "table/new_files.h"

namespace limno::iceberg {

enum class Content { kData = 0, kPositionDeletes = 1, kEqualityDeletes = 2 };
enum class EntryStatus { kExisting = 0, kAdded = 1, kDeleted = 2 };

/// The ids of the columns that Iceberg reserves.
inline constexpr int32_t kFileId = 2147483646;
inline constexpr int32_t kPositionId = 2147483645;
inline constexpr int32_t kDeletedPathId = 2147483546;
inline constexpr int32_t kDeletedPositionId = 2147483545;
inline constexpr int32_t kRowIdId = 2147483540;
inline constexpr int32_t kLastSequenceId = 2147483539;

/// What a manifest says of one column of one file. Bounds are in Iceberg's binary form.
struct ColumnMetrics {
  int32_t id = 0;
  std::optional<int64_t> bytes;
  std::optional<int64_t> values;
  std::optional<int64_t> nulls;
  std::optional<int64_t> nans;
  std::optional<std::string> lower;
  std::optional<std::string> upper;
};

/// A data file, a delete file or one deletion vector.
struct ContentFile {
  Content content = Content::kData;
  /// As recorded.
  std::string path;
  /// In upper case: PARQUET, ORC, AVRO or PUFFIN.
  std::string format;
  int32_t spec_id = 0;
  /// Of the spec's `PartitionFields`.
  std::vector<Value> partition;
  int64_t rows = 0;
  int64_t bytes = 0;
  /// Rising by id.
  std::vector<ColumnMetrics> metrics;
  std::optional<std::string> key_metadata;
  std::vector<int64_t> split_offsets;
  std::vector<int32_t> equality_ids;
  std::optional<int32_t> sort_order_id;
  std::optional<int64_t> first_row_id;
  std::optional<std::string> referenced_data_file;
  std::optional<int64_t> content_offset;
  std::optional<int64_t> content_bytes;

  bool is_vector() const { return format == "PUFFIN"; }
  /// Null if there are none.
  const ColumnMetrics* MetricsOf(int32_t id) const;
};

/// Entries that were read have inherited all that they can. In a new entry, what is empty is left to be inherited.
struct ManifestEntry {
  EntryStatus status = EntryStatus::kAdded;
  std::optional<int64_t> snapshot_id;
  std::optional<int64_t> sequence;
  std::optional<int64_t> file_sequence;
  ContentFile file;
};

using Entry = std::shared_ptr<const ManifestEntry>;
using Entries = std::vector<Entry>;

struct PartitionSummary {
  bool has_null = true;
  std::optional<bool> has_nan;
  std::optional<std::string> lower;
  std::optional<std::string> upper;
};

struct ManifestFile {
  /// As recorded.
  std::string path;
  int64_t bytes = 0;
  int32_t spec_id = 0;
  bool holds_deletes = false;
  int64_t sequence = 0;
  int64_t min_sequence = 0;
  int64_t snapshot_id = 0;
  /// Version 1 may lack the counts.
  std::optional<int32_t> added_files;
  std::optional<int32_t> existing_files;
  std::optional<int32_t> deleted_files;
  std::optional<int64_t> added_rows;
  std::optional<int64_t> existing_rows;
  std::optional<int64_t> deleted_rows;
  std::optional<std::vector<PartitionSummary>> partitions;
  std::optional<std::string> key_metadata;
  std::optional<int64_t> first_row_id;

  bool may_have_live_files() const { return added_files != 0 || existing_files != 0; }
};

/// Also those of a version 1 snapshot that has no list.
Result<std::vector<ManifestFile>> ReadManifestList(const Store& store, const Snapshot& snapshot);

/// All entries, in order. Given `metric_ids`, it keeps only those columns' counts and bounds and no split offsets, and
/// is much faster if there are none; such entries must not be written again. Thread-safe.
Result<Entries> ReadManifest(const Store& store, const ManifestFile& manifest,
                             std::optional<std::span<const int32_t>> metric_ids = std::nullopt);

/// Writes entries of one spec, all of data or all of deletes, in the table's format version, for `snapshot`, whose id
/// and sequence number are set. Starts another manifest at about the target size.
Result<std::vector<ManifestFile>> WriteManifests(const Store& store, const Snapshot& snapshot,
                                                 std::span<const Entry> entries, NewFiles& new_files);

/// Sets the snapshot's manifest list. In version 3 it gives row ids, from the table's next one, to the data manifests
/// that have none, and sets the snapshot's first row id and added rows.
Status WriteManifestList(const Store& store, Snapshot& snapshot, std::vector<ManifestFile> manifests,
                         NewFiles& new_files);

}  // namespace limno::iceberg
