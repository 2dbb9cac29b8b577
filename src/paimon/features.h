#pragma once

#include <string>
#include <vector>

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// Refuses, by name, a table whose rows Limno would get wrong.
Status CheckReadable(const TableSchema& schema);
/// Also refuses one that a write or compaction by Limno would leave wrong for others.
Status CheckWritable(const TableSchema& schema);

/// The option keys that those two look at.
std::vector<std::string> FeatureKeys();

}  // namespace limno::paimon
