#pragma once

#include <string_view>

#include "iceberg/metadata/store.h"
#include "table/metadata_table.h"

namespace limno::iceberg {

/// One of Java's metadata tables, such as `snapshots` or `files`, with its column names and types. Fields have distinct
/// ids. `snapshot` may be null. The error for an unknown name lists the known ones.
Result<MetadataTable> ReadMetadataTable(const Store& store, const Snapshot* snapshot, std::string_view name);

}  // namespace limno::iceberg
