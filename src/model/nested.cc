#include "model/nested.h"

#include <algorithm>

#include <arrow/array/array_nested.h>
#include <arrow/util/bitmap_ops.h>

#include "model/buffers.h"

namespace limno {
namespace {

template <typename Array>
Result<Lists> FlattenAs(const Column& column, const Context& context) {
  const Array lists(column);
  const auto offsets = LIMNO_TRY(Allocate<int32_t>(column->length + 1, context));
  auto* out = offsets->mutable_data_as<int32_t>();
  const Validity valid(*column);
  int64_t total = 0;
  out[0] = 0;
  for (int64_t row = 0; row < column->length; ++row) {
    total += valid[row] ? lists.value_length(row) : 0;
    out[row + 1] = static_cast<int32_t>(total);
  }
  if (total > INT32_MAX) return BatchTooLarge();
  return Lists{offsets, LIMNO_TRY(lists.Flatten(ArrowPool(context)))->data()};
}

}  // namespace

Column FieldOf(const arrow::ArrayData& rows, size_t field) {
  return rows.child_data[field]->Slice(rows.offset, rows.length);
}

Result<Column> Masked(const Column& field, const arrow::ArrayData& rows, const Context& context) {
  if (rows.GetNullCount() == 0) return field;
  const arrow::ArrayData& other = field->GetNullCount() == 0 ? rows : *field;
  Column masked = field->Copy();
  masked->buffers[0] =
      LIMNO_TRY(arrow::internal::BitmapAnd(ArrowPool(context), rows.buffers[0]->data(), rows.offset,
                                           other.buffers[0]->data(), other.offset, rows.length, field->offset));
  masked->null_count = arrow::kUnknownNullCount;
  return masked;
}

int64_t Lists::RowOf(int64_t element) const {
  const auto starts = offsets->span_as<int32_t>();
  return std::ranges::upper_bound(starts, element) - starts.begin() - 1;
}

Result<Lists> Flatten(const Column& lists, const Context& context) {
  switch (lists->type->id()) {
    case arrow::Type::MAP:
      return FlattenAs<arrow::MapArray>(lists, context);
    case arrow::Type::LARGE_LIST:
      return FlattenAs<arrow::LargeListArray>(lists, context);
    case arrow::Type::FIXED_SIZE_LIST:
      return FlattenAs<arrow::FixedSizeListArray>(lists, context);
    case arrow::Type::LIST_VIEW:
      return FlattenAs<arrow::ListViewArray>(lists, context);
    case arrow::Type::LARGE_LIST_VIEW:
      return FlattenAs<arrow::LargeListViewArray>(lists, context);
    default:
      return FlattenAs<arrow::ListArray>(lists, context);
  }
}

Result<Column> Assemble(const arrow::ArrayData& source, std::shared_ptr<arrow::DataType> type,
                        std::shared_ptr<arrow::Buffer> offsets, std::vector<Column> children, const Context& context) {
  arrow::BufferVector buffers{LIMNO_TRY(NullsOf(source, context))};
  if (offsets) buffers.push_back(std::move(offsets));
  return arrow::ArrayData::Make(std::move(type), source.length, std::move(buffers), std::move(children),
                                source.GetNullCount());
}

Result<Column> AssembleMap(const arrow::ArrayData& source, const std::shared_ptr<arrow::DataType>& type,
                           const Lists& entries, std::vector<Column> keys_and_values, const Context& context) {
  const Column pairs =
      LIMNO_TRY(Assemble(*entries.elements, type->field(0)->type(), nullptr, std::move(keys_and_values), context));
  return Assemble(source, type, entries.offsets, {pairs}, context);
}

Result<std::shared_ptr<arrow::Buffer>> NullsOf(const arrow::ArrayData& column, const Context& context) {
  if (column.GetNullCount() == 0) return nullptr;
  if (column.offset % 8 == 0) return arrow::SliceBuffer(column.buffers[0], column.offset / 8);
  return LIMNO_TRY(
      arrow::internal::CopyBitmap(ArrowPool(context), column.buffers[0]->data(), column.offset, column.length));
}

}  // namespace limno
