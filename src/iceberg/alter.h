#pragma once

#include <span>

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// Commits all of the changes, in order, to the newest version of the table, or none of them.
Status Alter(const Store& store, std::span<const TableChange> changes);

}  // namespace limno::iceberg
