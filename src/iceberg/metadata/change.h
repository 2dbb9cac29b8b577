#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "iceberg/metadata/store.h"
#include "table/new_files.h"

// A change to a table is the REST specification's requirements and updates, wherever it is committed.
namespace limno::iceberg {

struct AssertUuid {
  std::string uuid;
};

struct AssertRef {
  std::string name;
  /// Empty if the ref must not exist.
  std::optional<int64_t> snapshot_id;
};

/// The table must not exist.
struct AssertCreate {};

struct AssertLastColumnId {
  int32_t id = 0;
};

struct AssertSchemaId {
  int32_t id = 0;
};

struct AssertLastPartitionId {
  int32_t id = 0;
};

struct AssertSpecId {
  int32_t id = 0;
};

struct AssertSortOrderId {
  int32_t id = 0;
};

using Requirement = std::variant<AssertUuid, AssertRef, AssertCreate, AssertLastColumnId, AssertSchemaId,
                                 AssertLastPartitionId, AssertSpecId, AssertSortOrderId>;

struct AddSnapshot {
  Snapshot snapshot;
};

struct SetRef {
  std::string name;
  SnapshotRef ref;
};

/// Id -1 takes the next free one, or that of an equal spec.
struct AddSpec {
  PartitionSpec spec;
};

/// These two take the next free id, or that of an equal one.
struct AddSchema {
  TableSchema schema;
};

struct AddSortOrder {
  SortOrder order;
};

/// In the next three, stands for the one that the same change added last.
inline constexpr int32_t kLastAdded = -1;

struct SetCurrentSchema {
  int32_t id = kLastAdded;
};

struct SetDefaultSpec {
  int32_t id = kLastAdded;
};

struct SetDefaultSortOrder {
  int32_t id = kLastAdded;
};

struct RemoveSchemas {
  std::vector<int32_t> ids;
};

struct RemoveSpecs {
  std::vector<int32_t> ids;
};

/// Their refs and statistics go with them.
struct RemoveSnapshots {
  std::vector<int64_t> ids;
};

struct RemoveRef {
  std::string name;
};

struct AssignUuid {
  std::string uuid;
};

struct UpgradeFormatVersion {
  int version = 0;
};

struct SetLocation {
  std::string location;
};

struct SetProperties {
  Properties properties;
};

struct RemoveProperties {
  std::vector<std::string> keys;
};

struct SetStatistics {
  StatisticsFile file;
  bool of_partitions = false;
};

struct RemoveStatistics {
  int64_t snapshot_id = 0;
  bool of_partitions = false;
};

using Update =
    std::variant<AddSnapshot, SetRef, AddSpec, AddSchema, AddSortOrder, SetCurrentSchema, SetDefaultSpec,
                 SetDefaultSortOrder, RemoveSchemas, RemoveSpecs, RemoveSnapshots, RemoveRef, AssignUuid,
                 UpgradeFormatVersion, SetLocation, SetProperties, RemoveProperties, SetStatistics, RemoveStatistics>;

struct Change {
  std::vector<Requirement> requirements;
  std::vector<Update> updates;
};

/// Fails with `kConflict` if a requirement does not hold. A table that does not exist yet has no schemas.
Result<TableMetadata> ApplyChange(TableMetadata base, const Change& change, int64_t now_millis);

/// Calls `prepare` with the newest version of the table and publishes its change, again and again while it loses the
/// race. Returns the new version, or the newest if the change has no updates. Fails if the table is no longer the one
/// that `opened` is a version of.
///
/// Files that `prepare` makes through its second argument are removed unless that attempt is committed, or may have
/// been. `lasting` is told to keep its files in those two cases.
Result<Store> CommitChange(const Store& opened, const std::function<Result<Change>(const Store&, NewFiles&)>& prepare,
                           NewFiles* lasting = nullptr);

/// Publishes a new table's first version in the directory `root`. Fails with `kAlreadyExists` if another comes first.
Status CommitFirstVersion(const std::string& root, const TableMetadata& metadata, const Context& context);

}  // namespace limno::iceberg
