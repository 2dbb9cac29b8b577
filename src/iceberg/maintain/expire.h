#pragma once

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// Commits the removal of old snapshots and refs, then removes the files that only they needed.
Result<CleanResult> ExpireSnapshots(const Store& store, const ExpireOptions& options);

}  // namespace limno::iceberg
