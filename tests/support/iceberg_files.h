#pragma once

#include <memory>
#include <set>
#include <string>

#include "support/memory_file_system.h"

namespace limno {

/// Holds an Iceberg table's files against its metadata. A file that cannot be read fails the test.
struct IcebergFiles {
  IcebergFiles(const std::shared_ptr<MemoryFileSystem>& store, const std::string& location);

  /// Of the main branch. 0 if there is none.
  int64_t latest_snapshot = 0;
  /// The data files of that snapshot.
  std::set<std::string> data;
  /// Files that a snapshot refers to, but that are absent or were never closed.
  std::set<std::string> missing;
  /// Files that nothing refers to.
  std::set<std::string> strays;
};

}  // namespace limno
