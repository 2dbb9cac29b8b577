#pragma once

#include "limno/table.h"

namespace limno {

/// The columns of the primary key. Fails if there is none.
Result<Schema> KeyFields(const TableDefinition& table);

}  // namespace limno
