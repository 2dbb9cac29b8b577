#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/memory_file_system.h"

namespace limno {

/// Reads and edits a Paimon table's metadata without the table engine, to check on it and to play another engine.
/// A file that cannot be read fails the test.
class PaimonFiles {
 public:
  struct DataFile {
    int64_t level = 0;
    int64_t rows = 0;
    int64_t max_sequence = 0;
  };

  PaimonFiles(std::shared_ptr<MemoryFileSystem> store, std::string location)
      : store_(std::move(store)), location_(std::move(location)) {}

  std::string SnapshotPath(int64_t id) const;
  /// 0 if there is no snapshot.
  int64_t LatestSnapshot() const;
  /// A text field of a snapshot, or an empty string.
  std::string SnapshotField(int64_t id, const std::string& key) const;

  /// The manifests and the live data files of the latest snapshot.
  std::vector<std::string> Manifests() const;
  std::vector<DataFile> DataFiles() const;
  /// The keys that the hash index of the latest snapshot holds.
  int64_t IndexedKeys() const;

  /// The names of files that a snapshot or tag of any branch needs, but that are absent or were never closed.
  std::set<std::string> Missing() const;
  /// The paths of files that nothing refers to.
  std::set<std::string> Strays() const;

  /// Publishes a new schema that differs in one option.
  void SetOption(const std::string& key, const std::string& value) const;
  /// Sets a field of a snapshot or schema file, such as `snapshot/snapshot-2`, to a JSON value.
  void SetField(const std::string& file, const std::string& key, const std::string& json) const;

 private:
  std::vector<int64_t> Versions(const std::string& kind) const;
  std::vector<std::string> ManifestsOf(int64_t id) const;

  std::shared_ptr<MemoryFileSystem> store_;
  std::string location_;
};

/// What follows the last slash.
std::string FileName(const std::string& path);

}  // namespace limno
