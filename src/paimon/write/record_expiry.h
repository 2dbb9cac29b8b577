#pragma once

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// Keeps the rows that `record-level.expire-time` still allows at a time. Fails if the options are unusable.
Result<Predicate> UnexpiredRows(const TableSchema& schema, int64_t now_millis);

}  // namespace limno::paimon
