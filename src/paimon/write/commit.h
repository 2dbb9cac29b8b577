#pragma once

#include "limno/table.h"
#include "paimon/write/message.h"
#include "paimon/write/snapshot_writer.h"
#include "table/rewriter.h"

namespace limno::paimon {

/// See `Table::Commit`. The rows are one snapshot, and the messages' compactions that still apply are the next.
Result<CommitResult> Commit(const Address& address, const CommitMessages& messages, const CommitOptions& options);

/// Commits a change to rows that were read, unless `is_stale` finds that they have changed. Then it returns nothing.
Result<std::optional<CommitResult>> CommitChange(const Address& address, const Message& message,
                                                 const std::function<Result<bool>(SnapshotFiles&)>& is_stale,
                                                 NewFiles& new_files);

/// Commits the rewrites that other commits have not made wrong. `new_files` lets go of all files that must stay.
Result<LandedRewrites> CommitRewrites(const Address& address, std::span<const Rewrite> rewrites,
                                      const CommitLabel& label, NewFiles& new_files);

}  // namespace limno::paimon
