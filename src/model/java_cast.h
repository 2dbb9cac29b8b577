#pragma once

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

/// Casts into a type that is not nested, as Java Paimon 2.1 does in the zone UTC: integers wrap, strings are cut and
/// padded, and a decimal that does not fit is null. A value on which Java throws is an error.
Result<Column> JavaCast(const arrow::ArrayData& column, const DataType& from, const DataType& to,
                        const Context& context);

Error NoSuchCast(const DataType& from, const DataType& to);

}  // namespace limno
