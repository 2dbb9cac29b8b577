#pragma once

#include <string>

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// `root` is a resolved path. Types that Iceberg lacks are widened where that loses nothing.
Status CreateTable(const std::string& root, TableDefinition definition, const Context& context);

/// Its options are the table's properties and `format-version`.
TableDefinition DefinitionOf(const Store& store);

/// What `DefinitionOf` would give for a new table: with Iceberg's types, and the usual spelling of each term.
Result<TableDefinition> AsCreated(TableDefinition definition);

}  // namespace limno::iceberg
