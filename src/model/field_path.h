#pragma once

#include <string>
#include <vector>

#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"

// Fields inside rows, which keys, partitions and sort orders may name.
namespace limno {

/// The field of this id, then the rows around it up to a top-level field. Empty if it is absent or in a collection.
std::vector<const Field*> AncestryOf(Fields fields, int32_t id);

/// The values of such a field in a batch of `fields`. They are null where a row around them is.
Result<Column> ColumnOf(Fields fields, const Batch& batch, int32_t id, const Context& context);

}  // namespace limno
