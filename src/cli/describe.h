#pragma once

#include <string>

#include "cli/commands.h"

namespace limno::cli {

/// A grid of the columns, with their types and roles.
std::string DescribeColumns(const TableDefinition& table);

/// Lists tags or branches, as `noun` calls them.
Status PrintRefs(const Call& call, std::string_view noun, const std::vector<Ref>& refs);

}  // namespace limno::cli
