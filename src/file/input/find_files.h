#pragma once

#include "file/input/input.h"

namespace limno {

/// The files that the patterns stand for: pattern by pattern, and by name within a folder or glob.
Result<std::vector<UserFile>> FindFiles(std::span<const std::string> patterns, const InputOptions& options);

struct FolderValue {
  std::string column;
  std::optional<std::string> value;
};

/// The values that Hive, Spark and DuckDB keep in a path such as `day=2024-03-01/part-0.parquet`, not in the file.
std::vector<FolderValue> FolderValues(const std::string& path);

}  // namespace limno
