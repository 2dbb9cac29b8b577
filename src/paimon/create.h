#pragma once

#include "limno/table.h"
#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// Checks that Paimon can store a new field, gives it and its children the ids after `highest_id`, and spells its
/// default as Java does.
Status AdoptField(Field& field, int32_t& highest_id);
/// Whether a user may set this option.
Status CheckOptionKey(const std::string& key, const std::string& value);
/// Fails unless columns and options fit together, and Limno can write the table. A check that the schema `before`
/// failed too is passed over, so that a table can be mended step by step.
Status CheckSchema(const TableSchema& schema, const TableSchema* before = nullptr);

/// Checks a user's definition, and publishes it as the first schema.
Status CreateTable(const std::string& root, TableDefinition definition, const Context& context);

}  // namespace limno::paimon
