#pragma once

#include <string>

#include "model/schema.h"

namespace limno::avro {

/// The schema that Java Paimon writes for these fields. Fails, naming the column, if Avro cannot store one.
Result<std::string> SchemaJson(Fields fields);

/// The schema that Java Iceberg writes for fields that have passed `AsIcebergStores`. Throws.
std::string IcebergSchemaJson(Fields fields, const std::string& root_name);
/// The size of the fixed in which Iceberg stores this type, or 0 if it is stored otherwise.
int32_t IcebergFixedSize(const DataType& type);

/// Whether the values of a collection or the fields of a row store this child as a union with null.
bool IsStoredNullable(const DataType& parent, size_t child);

}  // namespace limno::avro
