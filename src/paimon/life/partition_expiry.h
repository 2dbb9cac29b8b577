#pragma once

#include "paimon/life/options.h"
#include "paimon/metadata/store.h"

namespace limno::paimon {

/// Drops the partitions that are older than `partition.expiration-time` in one commit, and adds them to `result`.
Status ExpirePartitions(const Store& store, const LifeOptions& options, bool dry_run, CleanResult& result);

/// Whether the commit that made the store's snapshot is the one to look for them.
Result<bool> IsTimeForPartitions(const Store& store, const LifeOptions& options);

}  // namespace limno::paimon
