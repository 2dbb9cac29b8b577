#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paimon/read/sections.h"
#include "paimon/wire/record_row.h"

// Java's serialized splits and commit messages, field for field. They are written as Paimon 2.1 writes them.
//
// Java does not look past their end, so that is where Limno puts a note of what else it needs.
namespace limno::paimon {

struct SplitFiles {
  std::vector<DataFile> files;
  /// One for each file.
  std::optional<std::vector<std::optional<VectorLocation>>> vectors;
};

/// A `DataSplit`, or with files before, an `IncrementalSplit`.
struct JavaSplit {
  int64_t snapshot = 0;
  std::string partition;
  int32_t bucket = 0;
  std::string bucket_path;
  std::optional<int32_t> total_buckets;
  std::optional<SplitFiles> before;
  SplitFiles data;
  bool streaming = false;
  /// Its files can be read one by one, without merging.
  bool raw_convertible = false;
  std::optional<bool> fallback;
  std::optional<std::string> note;
};

Result<std::string> EncodeSplit(const JavaSplit& split);
/// Also takes what Java's `SplitSerializer` makes of these kinds.
Result<JavaSplit> DecodeSplit(std::string_view bytes);

struct FileChanges {
  bool empty() const {
    return added.empty() && removed.empty() && changelog.empty() && added_indexes.empty() && removed_indexes.empty();
  }

  std::vector<DataFile> added;
  std::vector<DataFile> removed;
  std::vector<DataFile> changelog;
  std::vector<IndexFile> added_indexes;
  std::vector<IndexFile> removed_indexes;
};

/// A `CommitMessage`.
struct JavaMessage {
  std::string partition;
  int32_t bucket = 0;
  std::optional<int32_t> total_buckets;
  FileChanges data;
  FileChanges compaction;
  /// Asks the committer to look for clashes of row ids after this snapshot.
  std::optional<int64_t> check_from_snapshot;
};

/// A `ManifestCommittable`, without its properties.
struct Committable {
  int64_t identifier = INT64_MAX;
  std::optional<int64_t> watermark;
  std::vector<JavaMessage> messages;
  std::optional<std::string> note;
};

std::string EncodeCommittable(const Committable& committable);
/// The bytes do not have their version: it is the one under which they decode to their end.
Result<Committable> DecodeCommittable(std::string_view bytes);
/// A bare list of messages.
Result<std::vector<JavaMessage>> DecodeMessages(std::string_view bytes, int32_t version);

}  // namespace limno::paimon
