#pragma once

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "base/try.h"
#include "model/batch.h"

namespace limno {

/// A nested column as `type`, with what `Result<Column> map(const Column& child, size_t i)` makes of each of its
/// children: fields, elements, or keys and values. Each keeps its length.
template <typename Map>
Result<Column> MapChildren(const Column& column, std::shared_ptr<arrow::DataType> type, Map&& map) {
  Column nested = column->Copy();
  nested->type = std::move(type);
  Column parent = nested;
  if (nested->type->id() == arrow::Type::MAP) {
    parent = nested->child_data[0] = nested->child_data[0]->Copy();
    parent->type = nested->type->field(0)->type();
  }
  for (size_t i = 0; i < parent->child_data.size(); ++i)
    parent->child_data[i] = LIMNO_TRY(map(parent->child_data[i], i));
  return nested;
}

}  // namespace limno
