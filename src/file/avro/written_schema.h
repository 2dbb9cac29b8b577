#pragma once

#include <string>

#include "model/schema.h"

namespace limno::avro {

/// The schema that Java Paimon writes for these fields. Fails, naming the column, if Avro cannot store one.
Result<std::string> SchemaJson(Fields fields);

/// Whether the values of a collection or the fields of a row store this child as a union with null.
bool IsStoredNullable(const DataType& parent, size_t child);

}  // namespace limno::avro
