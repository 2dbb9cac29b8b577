#pragma once

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// Removes old files from the table's data and metadata folders that its newest version does not reach.
Result<CleanResult> CleanOrphans(const Store& store, const CleanOptions& options);

}  // namespace limno::iceberg
