#pragma once

#include <vector>

#include "file/parquet/page_decoder.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

/// The slots of one leaf of a nested column.
struct LeafSlots {
  Column values;
  std::vector<int16_t> definitions;
  std::vector<int16_t> repetitions;
};

/// Copies chosen slots of one column chunk from its pages into Arrow arrays. Rows count from the row group's start.
class LeafReader {
 public:
  /// `type` outlives the reader. Without one, `ReadSlots` gives levels alone.
  LeafReader(InputFile& file, const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
             const DataType* type, const Context& context);

  /// For a column that is not repeated. Touches only pages with a selected row.
  Result<Column> ReadRows(const RowSelection& rows);

  /// For a leaf of a nested column: all slots of these rows.
  Result<LeafSlots> ReadSlots(RowRange rows);

 private:
  const parquet::ColumnDescriptor& column_;
  const DataType* type_;
  Context context_;
  PageDecoder pages_;
  int64_t slot_count_;
  int64_t next_slot_ = 0;
  int64_t next_row_ = 0;
};

}  // namespace limno
