#pragma once

#include <span>
#include <string>

#include "paimon/metadata/manifest.h"

namespace limno::paimon {

/// The directory of a partition, spelled as Java spells it. Different partitions may share one.
Result<std::string> PartitionDirectory(const Store& store, std::span<const Value> partition);

/// Fails if values of the field have no spelling that Java can repeat.
Status CheckPartitionType(const Field& field, const Options& options);

/// Recognises the temporary files that Java renames to `name`.
std::function<bool(std::string_view)> RivalOf(std::string_view name);

std::string BucketDirectory(const std::string& partition_directory, int32_t bucket);
Result<std::string> PathOf(const std::string& partition_directory, const ManifestEntry& entry);
Result<std::string> PathOf(const Store& store, const std::string& partition_directory, const IndexEntry& entry);

}  // namespace limno::paimon
