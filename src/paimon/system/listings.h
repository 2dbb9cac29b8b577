#pragma once

#include <optional>
#include <string>

#include "paimon/metadata/store.h"
#include "table/metadata_table.h"

// The system tables that list metadata. They have Java's columns, and its spelling of values. Times are in UTC.
namespace limno::paimon {

using MaybeInt = std::optional<int32_t>;
using MaybeLong = std::optional<int64_t>;
using MaybeText = std::optional<std::string>;

// These are about the table's whole history, or its latest schema.
Result<MetadataTable> SnapshotsTable(const Store& store);
Result<MetadataTable> SchemasTable(const Store& store);
Result<MetadataTable> OptionsTable(const Store& store);
Result<MetadataTable> AggregationFieldsTable(const Store& store);
Result<MetadataTable> TagsTable(const Store& store);
Result<MetadataTable> BranchesTable(const Store& store);
Result<MetadataTable> ConsumersTable(const Store& store);

// These are about the store's snapshot.
Result<MetadataTable> StatisticsTable(const Store& store);
Result<MetadataTable> ManifestsTable(const Store& store);
Result<MetadataTable> TableIndexesTable(const Store& store);
Result<MetadataTable> PartitionsTable(const Store& store);
Result<MetadataTable> BucketsTable(const Store& store);
Result<MetadataTable> FilesTable(const Store& store);
Result<MetadataTable> FileKeyRangesTable(const Store& store);
Result<MetadataTable> FileIndexesTable(const Store& store);

/// `{1, north}`
std::string BracedRow(Fields fields, std::span<const Value> values);

}  // namespace limno::paimon
