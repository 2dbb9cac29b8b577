#pragma once

#include "model/convert.h"

namespace limno {

/// Turns a STRING column of `+I`, `-U`, `+U` and `-D` into a TINYINT column of `RowKind`s.
Result<Column> ParseRowKinds(const arrow::ArrayData& text, std::string_view column_name, const RowNamer& name_row,
                             const Context& context);

}  // namespace limno
