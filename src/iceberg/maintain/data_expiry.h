#pragma once

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// Fails if the `data-expire` properties are enabled but do not say what expires.
Status CheckDataExpiry(const Settings& settings, Fields fields);

/// Drops the files whose rows are all past the retention that those properties set, if they set one. Notes the stored
/// rows of the files, and the partitions that are left with none.
Status ExpireData(const Store& store, bool dry_run, CleanResult& result);

}  // namespace limno::iceberg
