#pragma once

#include "iceberg/metadata/store.h"
#include "table/read_plan.h"

namespace limno::iceberg {

/// Prunes the files of the snapshot that `options` ask for, and packs them into splits.
Result<ScanPlan> PlanScan(const Store& store, const ScanOptions& options);

/// The same for a given snapshot, which may be null: its rows, which are inserts in a scan of changes, or what the
/// commits up to it did, after `since` or from the first.
Result<ScanPlan> PlanRows(const Store& store, const Snapshot* snapshot, const ScanOptions& options);
Result<ScanPlan> PlanCommits(const Store& store, const Snapshot* last, std::optional<int64_t> since,
                             const ScanOptions& options);

/// See `TableFormat::AddSplits`.
Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan);

}  // namespace limno::iceberg
