#pragma once

#include <optional>
#include <string>

#include "paimon/metadata/table_schema.h"
#include "table/column_edits.h"

// What altering a table does to its options.
namespace limno::paimon {

/// Rewrites the options that name a column. Without a new name it is being dropped, which fails if an option cannot do
/// without it.
Status FollowColumn(RawOptions& options, const ColumnPlace& column, const std::optional<std::string>& new_name);

/// Whether rows are ordered by the column when they are merged.
bool OrdersVersions(const RawOptions& options, const std::string& column);

/// Fails for a change of options that would give the rows of a table another meaning, or lose them.
Status CheckOptionChanges(const TableSchema& before, const TableSchema& after, bool has_rows);

}  // namespace limno::paimon
