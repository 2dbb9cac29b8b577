#pragma once

#include "table/table_format.h"

namespace limno {

/// Chooses tasks, runs them and commits them together. Those that another commit gets in the way of are planned again.
Result<OptimizeResult> Optimize(const TableFormat& table, const OptimizeOptions& options);

}  // namespace limno
