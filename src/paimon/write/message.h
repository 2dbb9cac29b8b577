#pragma once

#include <set>
#include <string>
#include <vector>

#include "paimon/metadata/snapshot_files.h"
#include "table/file_message.h"

namespace limno::paimon {

/// New rows of one partition. With a primary key, it has each key once.
struct Increment {
  std::string partition;
  Files files;
  /// With dynamic buckets: the partition's hash indexes as the writer found them, and those that it replaces them by.
  std::vector<IndexEntry> indexes_seen;
  std::vector<IndexEntry> indexes;
};

/// A compaction of one bucket.
struct Rewrite {
  Files before;
  /// A file that only changes its level is in both.
  Files after;
  /// If it dropped retractions, the names of all files that the bucket had.
  std::optional<std::set<std::string>> files_seen;
};

struct Message final : FileMessage {
  /// Of the schema that the rows were written under.
  int64_t schema_id = 0;
  size_t schema_fingerprint = 0;
  bool overwrite = false;
  std::vector<Increment> increments;
  std::vector<Rewrite> rewrites;
};

}  // namespace limno::paimon
