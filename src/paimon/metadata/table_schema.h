#pragma once

#include <string>
#include <vector>

#include "file/file_format.h"
#include "limno/table.h"
#include "paimon/options.h"

namespace limno::paimon {

/// The bucket of rows that wait for a real one.
inline constexpr int32_t kPostponedBucket = -2;

/// One version of a table's columns, keys and options.
struct TableSchema {
  int64_t id = 0;
  Schema fields;
  std::vector<std::string> primary_key;
  RawOptions raw_options;
  std::optional<std::string> comment;
  /// Of all fields that the table ever had.
  int32_t highest_field_id = -1;
  int64_t time_millis = 0;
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
  bool postponed_buckets() const { return keyed() && options.bucket == kPostponedBucket; }
  /// Whether a key can move from one partition to another.
  bool cross_partition() const { return keyed() && primary_key.size() - key.size() < partition.size(); }
  /// Whether rows leave level 0 only merged with their key's older row.
  bool needs_lookup() const {
    return keyed() && (hides_level_0() || options.deletion_vectors || options.force_lookup ||
                       options.changelog_producer == ChangelogProducer::kLookup);
  }
  /// Whether scans see rows only once they have left level 0.
  bool hides_level_0() const {
    return keyed() &&
           (options.deletion_vectors ? !options.read_level_0 : options.merge_engine == MergeEngine::kFirstRow);
  }
  /// Whether rows are spread over buckets at all.
  bool bucketed() const { return keyed() || options.bucket > 0; }
  FileOptions file_options() const;
  TableDefinition definition() const;
};

/// The fields have their ids, and names are spelled exactly.
Result<TableSchema> ResolveSchema(int64_t id, TableDefinition definition);

Result<TableSchema> ParseSchemaFile(std::string_view json);
/// Keeps the spellings and unknown members of the `previous` schema file, which has been parsed before.
std::string ToSchemaFile(const TableSchema& schema, int64_t time_millis, std::string_view previous = "{}");

}  // namespace limno::paimon
