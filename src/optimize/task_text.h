#pragma once

#include <string>
#include <string_view>

#include "table/rewriter.h"

namespace limno {

/// JSON that `ParseTask` reads back.
std::string SerializeTask(const RewriteTask& task);
Result<RewriteTask> ParseTask(std::string_view text);

}  // namespace limno
