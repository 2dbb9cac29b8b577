#pragma once

#include <functional>
#include <string>

#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// Names a row of a batch in an error message, as in `orders.csv line 1842` or `row 7`.
using RowNamer = std::function<std::string(int64_t row)>;

/// Turns a user's column of any Arrow type, text included, into `field`'s type. It copies nothing if it can.
/// A value that would be changed or lost, or a null in a NOT NULL field, is an error that names row, column and value.
/// docs/types.md says what goes into what.
Result<Column> ConvertColumn(const std::shared_ptr<arrow::ArrayData>& column, const Field& field,
                             const RowNamer& name_row, const Context& context);

/// Turns a user's batch into the columns of `fields`, matching names as `ResolveColumn` does. A missing column or
/// nested field has its write default, or else is null if it may be; a surplus or repeated one is an error.
Result<Batch> ConvertBatch(const arrow::RecordBatch& batch, Fields fields, const RowNamer& name_row,
                           const Context& context);

}  // namespace limno
