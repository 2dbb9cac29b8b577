#pragma once

#include "limno/table.h"
#include "paimon/write/message.h"
#include "table/rewriter.h"

namespace limno::paimon {

/// See `Table::Commit`. The rows are one snapshot, and the messages' compactions that still apply are the next.
Result<CommitResult> Commit(const std::string& root, const CommitMessages& messages, const Context& context);

/// Commits the rewrites that other commits have not made wrong. `new_files` lets go of all files that must stay.
Result<LandedRewrites> CommitRewrites(const std::string& root, std::span<const Rewrite> rewrites, NewFiles& new_files,
                                      const Context& context);

}  // namespace limno::paimon
