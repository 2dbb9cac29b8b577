#pragma once

#include <string>
#include <vector>

#include "file/file_format.h"
#include "limno/table.h"
#include "paimon/options.h"

namespace limno::paimon {

/// One version of a table's columns, keys and options.
struct TableSchema {
  int64_t id = 0;
  Schema fields;
  std::vector<std::string> primary_key;
  RawOptions raw_options;
  /// Empty if there is none.
  std::string column_with_default;
  /// A hash of its file, creation time included, which tells it from the schema of another table with the same id.
  size_t fingerprint = 0;

  Options options;
  Schema partition;
  /// The primary key without the partition columns: what files are sorted by.
  Schema key;
  /// What is hashed to find a row's bucket.
  Schema bucket_key;
  Schema sequence_fields;

  bool keyed() const { return !primary_key.empty(); }
  bool dynamic_buckets() const { return keyed() && options.bucket == -1; }
  /// Whether rows are spread over buckets at all.
  bool bucketed() const { return keyed() || options.bucket > 0; }
  FileOptions file_options() const;
  TableDefinition definition() const;
};

/// The fields have their ids, and names are spelled exactly.
Result<TableSchema> ResolveSchema(int64_t id, TableDefinition definition);

Result<TableSchema> ParseSchemaFile(std::string_view json);
std::string ToSchemaFile(const TableSchema& schema, int64_t time_millis);

}  // namespace limno::paimon
