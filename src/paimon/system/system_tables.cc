#include "paimon/system/system_tables.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<ScanPlan> PlanSystemTable(const Store& latest, const ScanOptions& options) {
  return Unsupported("NOT BUILT YET: PlanSystemTable");
}

}  // namespace limno::paimon
