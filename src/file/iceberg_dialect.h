#pragma once

#include <string>
#include <vector>

#include "model/schema.h"

// What the three formats have in common under `Dialect::kIceberg`.
namespace limno {

/// A row of the binaries `metadata` and `value`, which have no ids.
bool IsVariant(const DataType& type);

/// The fields as Iceberg's files declare them: map keys and the parts of a variant are required.
/// Fails, naming the column, on a type that Iceberg's files cannot store.
Result<Schema> AsIcebergStores(Fields fields);

/// The bytes that each value of a UUID or BINARY(n) takes in Iceberg's files. Otherwise 0.
int32_t FixedLength(const DataType& type);
Error WrongLength(std::string_view column, const DataType& type, int64_t length);

/// Distinct names for the fields of a row, of letters, digits and `_` with no digit first: `a b` becomes `a_x20b`.
/// Characters beyond ASCII stay, unless `ascii`.
std::vector<std::string> EscapedNames(Fields fields, bool ascii);

}  // namespace limno
