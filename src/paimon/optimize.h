#pragma once

#include "limno/table.h"
#include "paimon/metadata/store.h"

namespace limno::paimon {

/// Counts the table's files, and says how many of them a full compaction would rewrite.
Result<TableInfo> Inspect(const Store& store);

/// Compacts every bucket that needs it. Buckets in which another commit gets in the way are planned again.
Result<OptimizeResult> Optimize(const std::string& root, const OptimizeOptions& options, const Context& context);

}  // namespace limno::paimon
