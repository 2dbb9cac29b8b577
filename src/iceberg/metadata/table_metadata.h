#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "file/field_ids.h"
#include "iceberg/metadata/transform.h"

// An Iceberg table's metadata file, versions 1 to 3, as plain data.
namespace limno::iceberg {

using Properties = std::map<std::string, std::string>;

inline constexpr std::string_view kMainBranch = "main";
inline constexpr const char* kNameMappingKey = "schema.name-mapping.default";
inline constexpr int kNewestFormatVersion = 3;

struct TableSchema {
  int32_t id = 0;
  /// Every field has its id, the children of collections too.
  Schema fields;
  std::vector<int32_t> identifier_ids;
  /// The Iceberg types of fields that are read as another: `unknown` as a STRING of nulls, and `geometry` and
  /// `geography` as BYTES.
  std::map<int32_t, std::string> foreign_types;
  /// The JSON of the defaults of nested fields, by id and by its key there. Their `Field`s have them in Limno's JSON.
  std::map<int32_t, Properties> nested_defaults;

  bool IsUnknown(int32_t field_id) const;
};

struct PartitionField {
  int32_t source_id = 0;
  int32_t id = 0;
  std::string name;
  Transform transform;
  /// Of a transform that takes several columns, all of which are unknown to Limno.
  std::vector<int32_t> source_ids;

  bool operator==(const PartitionField&) const = default;
};

struct PartitionSpec {
  int32_t id = 0;
  std::vector<PartitionField> fields;

  /// Also if all its fields are void.
  bool unpartitioned() const;
};

struct SortField {
  int32_t source_id = 0;
  Transform transform;
  bool descending = false;
  bool nulls_first = true;
  /// As in `PartitionField`.
  std::vector<int32_t> source_ids;

  bool operator==(const SortField&) const = default;
};

struct SortOrder {
  int32_t id = 0;
  std::vector<SortField> fields;
};

struct Snapshot {
  int64_t id = 0;
  std::optional<int64_t> parent_id;
  int64_t sequence = 0;
  int64_t time_millis = 0;
  /// Empty in old version 1 snapshots, which list `manifests` instead.
  std::string manifest_list;
  std::vector<std::string> manifests;
  /// With the key "operation".
  Properties summary;
  std::optional<int32_t> schema_id;
  std::optional<int64_t> first_row_id;
  std::optional<int64_t> added_rows;

  /// "append", "replace", "overwrite" or "delete". Empty if it is not recorded.
  std::string_view operation() const;
};

struct SnapshotRef {
  int64_t snapshot_id = 0;
  bool is_branch = true;
  std::optional<int64_t> min_snapshots;
  std::optional<int64_t> max_snapshot_age_millis;
  std::optional<int64_t> max_ref_age_millis;
};

struct SnapshotLogEntry {
  int64_t time_millis = 0;
  int64_t snapshot_id = 0;
};

struct MetadataLogEntry {
  int64_t time_millis = 0;
  std::string path;
};

/// Of a table or of its partitions.
struct StatisticsFile {
  int64_t snapshot_id = 0;
  std::string path;
  /// All of its entry.
  std::string json;
};

struct TableMetadata {
  int format_version = 2;
  std::string uuid;
  /// As recorded, without a final slash.
  std::string location;
  int64_t last_sequence = 0;
  int64_t updated_millis = 0;
  int32_t last_column_id = 0;
  std::vector<TableSchema> schemas;
  int32_t schema_id = 0;
  std::vector<PartitionSpec> specs;
  int32_t spec_id = 0;
  int32_t last_partition_id = 999;
  std::vector<SortOrder> sort_orders;
  int32_t sort_order_id = 0;
  Properties properties;
  std::vector<Snapshot> snapshots;
  /// The main branch is here whenever there is a current snapshot.
  std::map<std::string, SnapshotRef, std::less<>> refs;
  std::vector<SnapshotLogEntry> snapshot_log;
  std::vector<MetadataLogEntry> metadata_log;
  std::vector<StatisticsFile> statistics;
  std::vector<StatisticsFile> partition_statistics;
  int64_t next_row_id = 0;
  /// The JSON of top-level keys that Limno does not know.
  Properties other_keys;

  /// Parsing has checked that these three exist.
  const TableSchema& schema() const;
  const PartitionSpec& spec() const;
  const SortOrder& sort_order() const;

  /// These are null if there is none.
  const TableSchema* FindSchema(int32_t id) const;
  const PartitionSpec* FindSpec(int32_t id) const;
  const SortOrder* FindSortOrder(int32_t id) const;
  const Snapshot* FindSnapshot(int64_t id) const;
  const Snapshot* Head(std::string_view ref = kMainBranch) const;

  /// The present schema or, if that lacks the field at any depth, the newest one that has it. Null if none has.
  const TableSchema* SchemaWith(int32_t field_id) const;
  /// `snapshot`, then its parents for as long as they are kept. Empty for null. Takes linear time.
  std::vector<const Snapshot*> Ancestry(const Snapshot* snapshot) const;
};

/// The field of this id at any depth, collections included. Null if there is none.
const Field* FindNested(Fields fields, int32_t id);
/// The paths of all fields at any depth, as in `address.city` and `tags.element`, by id.
std::map<int32_t, std::string> PathsOf(Fields fields);

/// Refuses newer versions and encrypted tables by name.
Result<TableMetadata> ParseTableMetadata(std::string_view json);
std::string ToJson(const TableMetadata& metadata);

/// For the headers of manifests.
std::string ToJson(const TableSchema& schema);
std::string FieldsJson(const PartitionSpec& spec);

/// From the property `schema.name-mapping.default`. Empty if there is none.
Result<std::vector<MappedField>> NameMappingOf(const TableMetadata& metadata);
std::string ToJson(std::span<const MappedField> mapping);

}  // namespace limno::iceberg
