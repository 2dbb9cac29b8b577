#pragma once

#include "limno/writer.h"
#include "table/table_format.h"

namespace limno {

/// Gives a format's writer the public face: it takes a user's Arrow batches, and converts them to the table's types.
std::unique_ptr<Writer> NewArrowWriter(std::unique_ptr<RowWriter> rows, std::string row_kind_column, Context context);

}  // namespace limno
