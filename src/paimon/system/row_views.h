#pragma once

#include "paimon/metadata/store.h"

// The system tables that show the table's own rows, at the store's snapshot.
namespace limno::paimon {

/// Only what the last full compactions wrote, which needs no merging.
Result<ScanPlan> PlanReadOptimized(const Store& store, const ScanOptions& options);
/// With the id of each row, and the snapshot that last changed it.
Result<ScanPlan> PlanRowTracking(const Store& store, const ScanOptions& options);
/// With the kind of each row, retractions included. These two also take the `since` options.
Result<ScanPlan> PlanAuditLog(const Store& store, const ScanOptions& options);
/// The same with each value in an array, which for an update holds the old and the new one.
Result<ScanPlan> PlanBinlog(const Store& store, const ScanOptions& options);

}  // namespace limno::paimon
