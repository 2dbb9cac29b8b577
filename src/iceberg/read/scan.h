#pragma once

#include "iceberg/metadata/store.h"
#include "table/read_plan.h"

namespace limno::iceberg {

/// Prunes the files of the snapshot that `options` ask for, and packs them into splits.
Result<ScanPlan> PlanScan(const Store& store, const ScanOptions& options);

/// See `TableFormat::AddSplits`.
Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan);

}  // namespace limno::iceberg
