#pragma once

#include "iceberg/metadata/table_metadata.h"

// How the files of a table differ from its schema.
namespace limno::iceberg {

/// The identifier fields, inside the rows that hold them, as an equality delete file has them.
Schema KeyFields(const TableSchema& schema);
/// `fields` without those that are of the type `unknown` in the schema, which no file has.
Schema WithoutUnknowns(const TableSchema& schema, Fields fields);

/// Fails unless all values of `unknown` columns are null, and those of geometries and geographies are WKB. The batch
/// starts with the schema's columns.
Status CheckForeignValues(const TableSchema& schema, const Batch& rows, const Context& context);

}  // namespace limno::iceberg
