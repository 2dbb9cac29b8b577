#pragma once

#include "paimon/metadata/store.h"
#include "table/table_format.h"

namespace limno::paimon {

/// Its message has the new rows and, unless the table is write-only, the compactions that they call for.
Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options);

}  // namespace limno::paimon
