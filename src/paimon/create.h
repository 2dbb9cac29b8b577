#pragma once

#include "limno/table.h"

namespace limno::paimon {

/// Checks a user's definition, and publishes it as the first schema.
Status CreateTable(const std::string& root, TableDefinition definition, const Context& context);

}  // namespace limno::paimon
