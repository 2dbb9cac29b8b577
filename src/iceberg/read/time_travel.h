#pragma once

#include "iceberg/metadata/store.h"

// The snapshots that a scan's options name.
namespace limno::iceberg {

/// The one that is read. Null if the table has none yet.
Result<const Snapshot*> SnapshotToRead(const Store& store, const ScanOptions& options);
/// The schema that it is read with.
const TableSchema& SchemaToRead(const Store& store, const Snapshot* snapshot, const ScanOptions& options);

/// Whether the scan reads what commits did, and not a snapshot's rows.
bool IsIncremental(const ScanOptions& options);
/// The snapshot after which such a scan starts. Empty if it starts with the table's first commit.
Result<std::optional<int64_t>> SnapshotToStartAfter(const Store& store, const ScanOptions& options);

}  // namespace limno::iceberg
