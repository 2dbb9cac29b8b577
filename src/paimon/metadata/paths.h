#pragma once

#include <span>
#include <string>

#include "paimon/metadata/manifest.h"

namespace limno::paimon {

/// With `legacy`, as Java's `toString` spells the value; otherwise as its cast to a string does. A null is empty.
std::string PartitionText(const Value& value, const DataType& type, bool legacy);

/// The directory of a partition, spelled as Java spells it. Different partitions may share one.
Result<std::string> PartitionDirectory(const Store& store, std::span<const Value> partition);

/// Fails if values of the field have no spelling that Java can repeat.
Status CheckPartitionType(const Field& field, const Options& options);

/// Recognises the temporary files that Java renames to `name`.
std::function<bool(std::string_view)> RivalOf(std::string_view name);

std::string BucketDirectory(const std::string& partition_directory, int32_t bucket);
Result<std::string> PathOf(const std::string& partition_directory, const ManifestEntry& entry);
Result<std::string> PathOf(const Store& store, const std::string& partition_directory, const IndexEntry& entry);
/// Of one of a data file's extra files.
std::string PathBeside(std::string_view data_path, std::string_view name);

/// The local directories among the table's external paths.
std::vector<std::string> ExternalRoots(const Options& options);
/// Those that new data files take turns in. Without any, they go into the table's own directory.
Result<std::vector<std::string>> ExternalTargets(const Options& options);

}  // namespace limno::paimon
