#pragma once

#include "paimon/metadata/store.h"
#include "table/rewriter.h"

namespace limno::paimon {

/// Counts the table's files.
Result<TableInfo> Inspect(const Store& store);

/// Proposes, for each bucket, what Paimon's own strategies would do.
Result<std::unique_ptr<Rewriter>> NewRewriter(const Store& store);

}  // namespace limno::paimon
