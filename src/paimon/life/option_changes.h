#pragma once

#include <optional>
#include <span>
#include <string>

#include "paimon/metadata/table_schema.h"

// What altering a table does to its options.
namespace limno::paimon {

/// Rewrites the options that name a column, given as `FieldsOnPath` does. Without a new name it is being dropped, which
/// fails if an option cannot do without it.
Status FollowColumn(RawOptions& options, std::span<const Field* const> path,
                    const std::optional<std::string>& new_name);

/// Whether rows are ordered by the column when they are merged.
bool OrdersVersions(const RawOptions& options, const std::string& column);

/// Fails for a change of options that would give the rows of a table another meaning, or lose them.
Status CheckOptionChanges(const TableSchema& before, const TableSchema& after, bool has_rows);

}  // namespace limno::paimon
