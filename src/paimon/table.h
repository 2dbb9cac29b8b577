#pragma once

#include <memory>
#include <string>

#include "table/table_format.h"

namespace limno::paimon {

/// Reads nothing, so it cannot fail.
std::shared_ptr<TableFormat> TableAt(const std::string& root, const Context& context, const std::string& branch = "");

/// Whether the directory has a Paimon schema.
Result<bool> IsTable(const std::string& root, const Context& context);

}  // namespace limno::paimon
