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

using Requirement = std::variant<AssertUuid, AssertRef>;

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

using Update = std::variant<AddSnapshot, SetRef, AddSpec>;

struct Change {
  std::vector<Requirement> requirements;
  std::vector<Update> updates;
};

/// Fails with `kConflict` if a requirement does not hold.
Result<TableMetadata> ApplyChange(TableMetadata base, const Change& change, int64_t now_millis);

/// Calls `prepare` with the newest version of the table and publishes its change, again and again while it loses the
/// race. Returns the new version, or the newest if the change has no updates. Fails if the table is no longer the one
/// that `opened` is a version of.
///
/// Files that `prepare` makes through its second argument are removed unless that attempt is committed, or may have
/// been. `lasting` is told to keep its files in those two cases.
Result<Store> CommitChange(const Store& opened, const std::function<Result<Change>(const Store&, NewFiles&)>& prepare,
                           NewFiles* lasting = nullptr);

}  // namespace limno::iceberg
