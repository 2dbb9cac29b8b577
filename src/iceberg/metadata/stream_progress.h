#pragma once

#include "iceberg/metadata/change.h"

// The last identifier that each stream has committed to a branch. It is in the summary of the commit's snapshots, which
// follow a rollback by any engine, and in a table property for each branch, which outlives their expiry.
namespace limno::iceberg {

Properties SummaryOf(const CommitOptions& options);

/// Whether the user has committed this identifier, or a later one.
Result<bool> IsRepeated(const TableMetadata& table, std::string_view branch, const CommitOptions& options);
Result<Update> RecordProgress(const TableMetadata& table, std::string_view branch, const CommitOptions& options);

/// What goes with moving a branch, or creating it, to `head`. Null is for dropping it.
Result<std::vector<Update>> MoveProgress(const TableMetadata& table, std::string_view branch, const Snapshot* head);

}  // namespace limno::iceberg
