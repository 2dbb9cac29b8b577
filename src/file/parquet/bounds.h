#pragma once

#include <parquet/type_fwd.h>

#include "model/predicate.h"
#include "model/row_selection.h"

namespace parquet {
class ColumnChunkMetaData;
class RowGroupMetaData;
}  // namespace parquet

// What a file's statistics say about a column that is not nested.
namespace limno {

ColumnStats ChunkStats(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
                       const DataType& type, const Context& context);

/// A row group's rows from the first to the last page in which a filter on that column alone may keep one.
Result<RowRange> MatchingPages(InputFile& file, const parquet::RowGroupMetaData& group, int column,
                               const DataType& type, const Predicate& filter, const Context& context);

}  // namespace limno
