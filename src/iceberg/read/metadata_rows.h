#pragma once

#include "iceberg/metadata/manifest.h"
#include "iceberg/read/metadata_tables.h"
#include "table/records.h"

// What the metadata tables are made with.
namespace limno::iceberg {

/// Fields from SQL that is known to be right, numbered from 1 at every depth.
Schema NumberedFields(std::string_view sql);

/// `rows` are records of `fields`.
template <typename Row>
MetadataTable TableOf(Schema fields, const std::vector<Row>& rows) {
  MetadataTable table{std::move(fields)};
  const Column records = ToColumn(PointersTo(rows), {.id = TypeId::kRow, .children = table.fields});
  if (!rows.empty()) table.batches.push_back({records->length, records->child_data});
  return table;
}

/// The tables that are read from manifests.
Result<MetadataTable> FilesTable(const Store& store, std::span<const ManifestFile> manifests);
Result<MetadataTable> EntriesTable(const Store& store, std::span<const ManifestFile> manifests);
Result<MetadataTable> PartitionsTable(const Store& store, std::span<const ManifestFile> manifests);

}  // namespace limno::iceberg
