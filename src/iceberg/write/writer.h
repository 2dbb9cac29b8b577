#pragma once

#include "iceberg/metadata/store.h"
#include "table/table_format.h"

namespace limno::iceberg {

/// In a table with identifier fields, it upserts.
Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options);

}  // namespace limno::iceberg
