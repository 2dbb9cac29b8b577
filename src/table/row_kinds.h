#pragma once

#include "model/convert.h"

namespace limno {

/// Turns a STRING column of `+I`, `-U`, `+U` and `-D` into a TINYINT column of `RowKind`s.
Result<Column> ParseRowKinds(const arrow::ArrayData& text, std::string_view column_name, const RowNamer& name_row,
                             const Context& context);
/// The reverse.
Result<Column> RowKindNames(const arrow::ArrayData& kinds, const Context& context);

/// The columns that a scan of changes adds: `_row_kind` and `_snapshot_id`.
const Field& RowKindField();
const Field& CommitField();

}  // namespace limno
