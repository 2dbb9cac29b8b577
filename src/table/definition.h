#pragma once

#include <string>

#include "limno/context.h"
#include "model/schema.h"

// What every format asks of a new table.
namespace limno {

/// Fails unless there is a column, all types are possible ones, and names are UTF-8 and differ among siblings.
Status CheckFields(Fields fields);

/// Fails with `TableExists` if the directory has the metadata of a table of any format.
Status CheckVacant(const std::string& root, const Context& context);
Error TableExists(const std::string& root);

}  // namespace limno
