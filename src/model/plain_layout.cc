#include "model/plain_layout.h"

#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>
#include <arrow/extension_type.h>
#include <arrow/util/ree_util.h>

#include "model/buffers.h"
#include "model/nested.h"
#include "model/schema.h"

namespace limno {
namespace {

using Arrow = arrow::Type;

Column Retyped(const Column& column, std::shared_ptr<arrow::DataType> type) {
  Column retyped = column->Copy();
  retyped->type = std::move(type);
  return retyped;
}

Result<Column> Cast(const Column& column, const std::shared_ptr<arrow::DataType>& type, const Context& context) {
  arrow::compute::ExecContext execution(ArrowPool(context));
  return LIMNO_TRY(arrow::compute::Cast(column, type, arrow::compute::CastOptions::Safe(), &execution)).array();
}

Result<Column> LookUp(const Column& values, const Column& indices, const Context& context) {
  arrow::compute::ExecContext execution(ArrowPool(context));
  const Column plain = LIMNO_TRY(PlainLayout(values, context));
  return LIMNO_TRY(arrow::compute::Take(plain, indices, arrow::compute::TakeOptions::BoundsCheck(), &execution))
      .array();
}

Result<Column> ExpandRuns(const arrow::ArrayData& column, const Context& context) {
  const arrow::ArraySpan runs(column);
  const auto [first, count] = arrow::ree_util::FindPhysicalRange(runs, column.offset, column.length);
  const auto indices = LIMNO_TRY(Allocate<int64_t>(column.length, context));
  for (int64_t row = 0; row < column.length; ++row) {
    indices->mutable_data_as<int64_t>()[row] = arrow::ree_util::FindPhysicalIndex(runs, row, column.offset) - first;
  }
  return LookUp(column.child_data[1]->Slice(first, count),
                arrow::ArrayData::Make(arrow::int64(), column.length, {nullptr, indices}, 0), context);
}

// Arrow's cast refuses even a short slice once it lies 2 GiB into its array.
Result<Column> NarrowOffsets(const arrow::ArrayData& column, std::shared_ptr<arrow::DataType> type,
                             const Context& context) {
  const std::span wide(column.GetValues<int64_t>(1), column.length + 1);
  if (wide.back() - wide[0] > INT32_MAX) return BatchTooLarge();
  const auto offsets = LIMNO_TRY(Allocate<int32_t>(column.length + 1, context));
  std::ranges::transform(wide, offsets->mutable_data_as<int32_t>(),
                         [first = wide[0]](int64_t at) { return at - first; });
  Column narrow = LIMNO_TRY(Assemble(column, std::move(type), offsets, {}, context));
  narrow->buffers.push_back(arrow::SliceBuffer(column.buffers[2], wide[0], wide.back() - wide[0]));
  return narrow;
}

}  // namespace

Result<Column> PlainLayout(const Column& column, const Context& context) {
  const arrow::DataType& type = *column->type;
  // An empty array may come without its buffers.
  if (type.id() == Arrow::NA || column->length == 0)
    return Repeat({}, {.id = TypeId::kBoolean}, column->length, context);
  switch (type.id()) {
    case Arrow::EXTENSION:
      return PlainLayout(Retyped(column, static_cast<const arrow::ExtensionType&>(type).storage_type()), context);
    case Arrow::DICTIONARY: {
      const Column indices = Retyped(column, static_cast<const arrow::DictionaryType&>(type).index_type());
      return LookUp(std::exchange(indices->dictionary, nullptr), indices, context);
    }
    case Arrow::RUN_END_ENCODED:
      return ExpandRuns(*column, context);
    case Arrow::LARGE_STRING:
    case Arrow::LARGE_BINARY:
      return NarrowOffsets(*column, ToArrow(*FromArrow(type)), context);
    case Arrow::UINT8:
    case Arrow::UINT16:
    case Arrow::UINT32:
    case Arrow::UINT64:
    case Arrow::HALF_FLOAT:
    case Arrow::STRING_VIEW:
    case Arrow::BINARY_VIEW:
    case Arrow::FIXED_SIZE_BINARY:
      return Cast(column, ToArrow(*FromArrow(type)), context);
    default:
      const bool unusual = arrow::is_decimal(type.id()) && (type.id() == Arrow::DECIMAL256 || !FromArrow(type).ok());
      return unusual ? Cast(column, arrow::utf8(), context) : column;
  }
}

}  // namespace limno
