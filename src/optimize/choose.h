#pragma once

#include "limno/table.h"
#include "table/rewriter.h"

namespace limno {

/// The tasks that are due, or that `options` ask for. At most one for each group.
std::vector<RewriteTask> ChooseTasks(const Survey& survey, const OptimizeOptions& options);

/// Sets the health and its reasons.
void ScoreHealth(const Survey& survey, TableInfo& info);

}  // namespace limno
