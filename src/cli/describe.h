#pragma once

#include <string>

#include "limno/table.h"

namespace limno::cli {

/// A grid of the columns, with their types and roles.
std::string DescribeColumns(const TableDefinition& table);

}  // namespace limno::cli
