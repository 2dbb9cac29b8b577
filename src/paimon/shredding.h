#pragma once

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// What the table's options say about VARIANT columns in new files.
Result<std::shared_ptr<const Shredding>> ShreddingOf(const TableSchema& schema);

}  // namespace limno::paimon
