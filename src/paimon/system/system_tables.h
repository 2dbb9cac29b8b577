#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

/// For a scan of a `metadata_table`.
Result<ScanPlan> PlanSystemTable(const Store& latest, const ScanOptions& options);

}  // namespace limno::paimon
