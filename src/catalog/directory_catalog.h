#pragma once

#include <string>
#include <vector>

#include "limno/context.h"

// A warehouse directory, which keeps the table `db.name` at `db.db/name`.
namespace limno {

/// A name without a database is in `default`.
Result<std::string> LocateInWarehouse(const std::string& warehouse, const std::string& name);

/// Sorted.
Result<std::vector<std::string>> ListWarehouse(const std::string& warehouse, const Context& context);

}  // namespace limno
