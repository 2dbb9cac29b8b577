#pragma once

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// Drops the files whose rows are all past the retention that the table's `data-expire` properties set, if they set
/// one. Returns the stored rows of those files.
Result<int64_t> ExpireData(const Store& store, bool dry_run);

}  // namespace limno::iceberg
