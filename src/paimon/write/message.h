#pragma once

#include <set>
#include <string>
#include <vector>

#include "paimon/metadata/snapshot_files.h"
#include "table/file_message.h"

namespace limno::paimon {

/// New rows of one partition.
struct Increment {
  std::string partition;
  Files files;
  /// With dynamic buckets: the partition's hash indexes as the writer found them, and those that it replaces them by.
  std::vector<IndexEntry> indexes_seen;
  std::vector<IndexEntry> indexes;
  /// The rows as they came, for the input changelog.
  Files changelog;
  /// With cross-partition upsert: the delta list of the snapshot in which the writer looked for its keys. One writer's
  /// increments share it.
  std::shared_ptr<const std::string> keys_seen;
};

/// Replaces files or deletion vectors of one partition, as a compaction does.
struct Rewrite {
  std::string partition;
  Files before;
  /// A file that only changes its level is in both.
  Files after;
  Files changelog;
  /// The index files of deletion vectors that it replaces, and those that it replaces them by.
  std::vector<IndexEntry> vectors_before;
  std::vector<IndexEntry> vectors_after;
  /// If it depends on files that it leaves in place, or on there being no others: the names of all that it saw in its
  /// buckets.
  std::optional<std::set<std::string>> files_seen;
  /// Another engine made it, and did not say which deletion vectors it saw.
  bool foreign = false;
};

struct Message final : FileMessage {
  std::string branch;
  /// The snapshot that the writer started from. 0 is none, and empty is unknown.
  std::optional<int64_t> base_snapshot;
  /// Of the schema that the rows were written under. The fingerprint is 0 if it is unknown.
  int64_t schema_id = 0;
  size_t schema_fingerprint = 0;
  /// See `WriteOptions`.
  std::optional<Expression> overwrite_where;
  std::vector<Increment> increments;
  /// Those that change rows. They are committed with the increments, or nothing is.
  std::vector<Rewrite> edits;
  /// Those that do not. They are left out if other commits have made them wrong.
  std::vector<Rewrite> rewrites;
};

}  // namespace limno::paimon
