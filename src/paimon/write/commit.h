#pragma once

#include "limno/table.h"
#include "paimon/write/message.h"
#include "table/rewriter.h"

namespace limno::paimon {

/// See `Table::Commit`. The rows are one snapshot, and the messages' compactions that still apply are the next.
Result<CommitResult> Commit(const Address& address, const CommitMessages& messages, const CommitOptions& options);

/// Commits the rewrites that other commits have not made wrong. `new_files` lets go of all files that must stay.
Result<LandedRewrites> CommitRewrites(const Address& address, std::span<const Rewrite> rewrites,
                                      const CommitOptions& options, NewFiles& new_files);

}  // namespace limno::paimon
