#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "paimon/metadata/store.h"
#include "table/new_files.h"

// The records of manifests, manifest lists and index manifests. All their fields are here, so that rewriting them loses
// nothing. Keys, partitions and bounds are stored BinaryRows.
namespace limno::paimon {

struct StoredStats {
  std::string min;
  std::string max;
  std::optional<std::vector<std::optional<int64_t>>> null_counts;
};

struct DataFile {
  std::string name;
  int64_t bytes = 0;
  int64_t rows = 0;
  std::string min_key;
  std::string max_key;
  StoredStats key_stats;
  StoredStats value_stats;
  int64_t min_sequence = 0;
  int64_t max_sequence = 0;
  int64_t schema_id = 0;
  int32_t level = 0;
  std::vector<std::string> extra_files;
  std::optional<int64_t> creation_millis;
  std::optional<int64_t> retractions;
  std::optional<std::string> embedded_index;
  /// 0 if a writer made it, 1 if a compaction did.
  std::optional<int8_t> source;
  /// The columns that `value_stats` has, if not all.
  std::optional<std::vector<std::string>> stats_columns;
  std::optional<std::string> external_path;
  std::optional<int64_t> first_row_id;
  std::optional<std::vector<std::string>> written_columns;
  std::optional<std::vector<int64_t>> written_column_sequences;

  bool may_retract() const { return retractions != 0; }
};

inline constexpr int8_t kAdded = 0;
inline constexpr int8_t kDeleted = 1;

struct ManifestEntry {
  int32_t version = 2;
  int8_t kind = kAdded;
  std::string partition;
  int32_t bucket = 0;
  int32_t total_buckets = 0;
  DataFile file;

  /// What a deletion shares with the entry that it cancels.
  std::string Identity() const;
};

struct ManifestFile {
  int32_t version = 2;
  std::string name;
  int64_t bytes = 0;
  int64_t added = 0;
  int64_t deleted = 0;
  StoredStats partition_stats;
  int64_t schema_id = 0;
  std::optional<int32_t> min_bucket;
  std::optional<int32_t> max_bucket;
  std::optional<int32_t> min_level;
  std::optional<int32_t> max_level;
  std::optional<int64_t> min_row_id;
  std::optional<int64_t> max_row_id;
};

struct DeletionRange {
  std::string data_file;
  int32_t offset = 0;
  int32_t length = 0;
  std::optional<int64_t> cardinality;
};

struct GlobalIndex {
  int64_t first_row = 0;
  int64_t last_row = 0;
  int32_t field_id = 0;
  std::optional<std::vector<int32_t>> extra_field_ids;
  std::optional<std::string> metadata;
  std::optional<std::string> source_metadata;
};

inline constexpr std::string_view kHashIndex = "HASH";
inline constexpr std::string_view kVectorIndex = "DELETION_VECTORS";

struct IndexEntry {
  int32_t version = 1;
  int8_t kind = kAdded;
  std::string partition;
  int32_t bucket = 0;
  std::string type;
  std::string name;
  int64_t bytes = 0;
  int64_t rows = 0;
  std::optional<std::vector<DeletionRange>> deletion_ranges;
  std::optional<std::string> external_path;
  std::optional<GlobalIndex> global_index;
};

/// Reads an Avro or ORC file of `ManifestEntry`, `ManifestFile` or `IndexEntry` in the manifest directory.
template <typename T>
Result<std::vector<T>> ReadRecords(const Store& store, const std::string& name);

struct RecordFile {
  std::string name;
  int64_t bytes = 0;
};

/// Writes a new Avro file of them.
template <typename T>
Result<RecordFile> WriteRecords(const Store& store, const std::vector<const T*>& records, NewFiles& new_files);

}  // namespace limno::paimon
