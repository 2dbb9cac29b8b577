#pragma once

#include "iceberg/metadata/store.h"
#include "table/table_format.h"

namespace limno::iceberg {

/// In a table with identifier fields, it upserts.
Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options);

/// See `Table::Commit`.
Result<CommitResult> Commit(const TableAddress& address, const CommitMessages& messages);

}  // namespace limno::iceberg
