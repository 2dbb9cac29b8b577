#pragma once

#include <memory>
#include <string>

#include "table/table_format.h"

namespace limno::paimon {

/// Reads nothing, so it cannot fail.
std::shared_ptr<TableFormat> TableAt(const std::string& root, const Context& context);

/// Fails with `kNotFound` if there is no Paimon table in the directory.
Result<std::shared_ptr<TableFormat>> OpenTable(const std::string& root, const Context& context);

/// Whether the directory has a Paimon schema.
Result<bool> IsTable(const std::string& root, const Context& context);

}  // namespace limno::paimon
