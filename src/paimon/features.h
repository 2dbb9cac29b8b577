#pragma once

#include <string>
#include <vector>

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// Refuses, by name, a table whose rows Limno would get wrong.
Status CheckReadable(const TableSchema& schema);
/// Also refuses one that a write or compaction by Limno would leave wrong for others.
Status CheckWritable(const TableSchema& schema);

struct RefusedOption {
  std::string key;
  /// The values with which it is off, if there are any.
  std::string allowed;
  std::string when;
};

std::vector<RefusedOption> RefusedOptions();

}  // namespace limno::paimon
