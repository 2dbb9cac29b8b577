#pragma once

#include "table/extracts.h"
#include "table/read_plan.h"

namespace limno {

/// Makes a plan that returns `fields` and filters by `filter`, both of which may have extracts. `needed` are those
/// fields and the tested ones. `sources` reads `extracts->Sources(needed)`, and keeps at least the wanted rows.
ReadPlan PlanExtracts(ReadPlan sources, const std::shared_ptr<const Extracts>& extracts, Schema fields,
                      Predicate filter, const Schema& needed, const Context& context);

}  // namespace limno
