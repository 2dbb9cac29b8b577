#pragma once

#include "paimon/changes/split_rows.h"

namespace limno::paimon {

/// The field of a binlog that stands for a table's field.
Field BinlogField(Field field);

/// Puts the values of the table's `columns` in arrays. If `paired`, a `-U` row and the next one become one row.
SplitRows ToBinlog(SplitRows rows, Fields columns, bool paired, const Context& context);

}  // namespace limno::paimon
