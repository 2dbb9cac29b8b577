#pragma once

#include "paimon/metadata/store.h"
#include "table/read_plan.h"

namespace limno::paimon {

using Splits = std::vector<std::shared_ptr<const Split>>;

/// Prunes the files of the store's snapshot, and packs them into splits. No other branch takes part.
Result<Splits> PlanSplits(const Store& store, const Predicate& filter);

/// The same for the snapshot that `options` ask for, and for its fallback branch.
Result<ScanPlan> PlanScan(const Store& latest, const ScanOptions& options);

/// See `TableFormat::AddSplits`.
Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan);

}  // namespace limno::paimon
