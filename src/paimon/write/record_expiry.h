#pragma once

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// Filters for the rows that `record-level.expire-time` still allows, and for the others.
struct RecordExpiry {
  Predicate kept;
  Predicate expired{.op = Predicate::Op::kOr};
};

/// Fails if the options are unusable.
Result<RecordExpiry> RecordExpiryAt(const TableSchema& schema, int64_t now_millis);

}  // namespace limno::paimon
