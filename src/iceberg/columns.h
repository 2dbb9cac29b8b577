#pragma once

#include <string_view>

#include "iceberg/metadata/table_metadata.h"

// The columns and properties that a user gives when creating or altering a table.
namespace limno::iceberg {

/// Gives the field Iceberg's nearest type that loses nothing, at every depth, and checks its defaults.
Status AdoptField(Field& field, int format_version);
/// Gives ids after `last_id`: first to the fields, then to the children of each, as Java does.
void NumberFields(std::span<Field> fields, int32_t& last_id);

/// Fails if two fields have one path, or if a partition field has the name of a column other than its source.
Status CheckNames(Fields fields, std::span<const PartitionSpec> specs);

/// Whether a user may set this property. `ParseSettings` checks the values.
Status CheckProperty(const std::string& key, const std::string& value, Fields fields);
/// Fails if the properties of optimizing or of data expiry name columns that do not serve them.
Status CheckUpkeep(const TableMetadata& metadata);
/// The path of the column that a property is about. Empty if it is not about one.
std::string_view ColumnOfProperty(std::string_view key);
Result<int> ParseFormatVersion(const std::string& text);

}  // namespace limno::iceberg
