#include "file/file_format.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "base/try.h"

namespace limno {
namespace {

// Counts only the part of the buffers that the column's rows use.
int64_t ColumnBytes(const arrow::ArrayData& column) {
  if (column.length == 0) return 0;
  if (column.type->id() == arrow::Type::STRUCT) {
    int64_t bytes = 0;
    for (const Column& child : column.child_data) bytes += ColumnBytes(*child->Slice(column.offset, column.length));
    return bytes;
  }
  if (column.type->bit_width() > 0) return column.length * column.type->bit_width() / 8;
  const auto* offsets = column.GetValues<int32_t>(1);
  const int64_t extent = offsets[column.length] - offsets[0];
  return (column.length * 4) +
         (column.child_data.empty() ? extent : ColumnBytes(*column.child_data[0]->Slice(offsets[0], extent)));
}

}  // namespace

int64_t BytesOf(const Batch& batch) {
  int64_t bytes = 0;
  for (const Column& column : batch.columns) bytes += ColumnBytes(*column);
  return bytes;
}

int64_t BatchSource::row_bytes() const { return (BytesOf(batch_) / std::max<int64_t>(batch_.rows, 1)) + 1; }

Result<Column> BatchSource::Fetch(size_t column, RowRange range) const {
  return batch_.columns[column]->Slice(range.begin, range.size());
}

Result<std::vector<Batch>> ReadAll(FileReader& reader, Fields fields) {
  const std::unique_ptr<RowCursor> cursor = LIMNO_TRY(reader.NewCursor(fields));
  std::vector<Batch> batches;
  for (const RowRange block : LIMNO_TRY(reader.Blocks({}, {}))) batches.push_back(LIMNO_TRY(cursor->Read({block})));
  return batches;
}

int32_t CollectionChildId(const DataType& collection, size_t child, int32_t field_id, int depth) {
  // Unsigned, as Java's arithmetic wraps.
  const uint32_t distance = (static_cast<uint32_t>(field_id) * 1024) + depth;
  const bool is_key = collection.id != TypeId::kArray && child == 0;
  return static_cast<int32_t>((INT32_MAX / 4) + (is_key ? -distance : distance));
}

}  // namespace limno
