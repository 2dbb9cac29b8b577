#pragma once

#include "iceberg/metadata/manifest.h"
#include "iceberg/read/metadata_tables.h"

namespace limno::iceberg {

/// The tables that are read from manifests.
Result<MetadataTable> FilesTable(const Store& store, std::span<const ManifestFile> manifests);
Result<MetadataTable> EntriesTable(const Store& store, std::span<const ManifestFile> manifests);
Result<MetadataTable> PartitionsTable(const Store& store, std::span<const ManifestFile> manifests);

}  // namespace limno::iceberg
