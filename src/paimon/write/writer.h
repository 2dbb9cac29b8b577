#pragma once

#include "paimon/write/message.h"
#include "table/table_format.h"

namespace limno::paimon {

/// Its message has the new rows and, unless the table is write-only, the compactions that they call for.
Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options);

/// One with no files yet, for rows written against the store.
std::shared_ptr<Message> NewMessage(const Store& store);

/// Fails unless the filter tests partition columns only.
Result<Predicate> BindToPartitions(const Expression& filter, const TableSchema& schema);

}  // namespace limno::paimon
