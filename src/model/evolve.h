#pragma once

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

/// Turns a stored column into the type that its field has now, with the results of Java Paimon's casts.
/// Fields of nested rows are matched by id, and new ones have their initial default or are null.
/// Iceberg's promotions are among the casts, and are the only ones for map keys. Any other is refused by name.
Result<Column> Evolve(const Column& column, const DataType& from, const DataType& to, const Context& context);

}  // namespace limno
