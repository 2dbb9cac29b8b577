#pragma once

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// Deletes the rows that match, or updates them if there are assignments. Files in which every row is deleted leave the
/// table unread. In the others, the table's modes say whether rows are marked or the files are written again.
Result<ChangeResult> ChangeRows(const TableAddress& address, const Expression& filter,
                                std::span<const Assignment> assignments);

}  // namespace limno::iceberg
