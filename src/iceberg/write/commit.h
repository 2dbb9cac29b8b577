#pragma once

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// See `Table::Commit`. The files of messages that were serialized stay after an error, as they may be in the table.
Result<CommitResult> Commit(const TableAddress& address, const CommitMessages& messages, const CommitOptions& options);

}  // namespace limno::iceberg
