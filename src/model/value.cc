#include "model/value.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/util/bit_util.h>

#include "base/memory.h"
#include "base/try.h"
#include "model/buffers.h"
#include "model/schema.h"

namespace limno {
namespace {

arrow::Result<std::shared_ptr<arrow::Scalar>> ToScalar(const Value& value, const DataType& type) {
  const std::shared_ptr<arrow::DataType> arrow_type = ToArrow(type);
  if (const auto* integer = std::get_if<int64_t>(&value)) return arrow::MakeScalar(arrow_type, int64_t{*integer});
  if (const auto* real = std::get_if<double>(&value)) return arrow::MakeScalar(arrow_type, double{*real});
  if (const auto* unscaled = std::get_if<Int128>(&value)) {
    const arrow::Decimal128 decimal(static_cast<int64_t>(*unscaled >> 64), static_cast<uint64_t>(*unscaled));
    return std::make_shared<arrow::Decimal128Scalar>(decimal, arrow_type);
  }
  return arrow::MakeScalar(arrow_type, arrow::Buffer::FromString(std::get<std::string>(value)));
}

}  // namespace

std::weak_ordering Compare(const Value& a, const Value& b) {
  if (a.index() != b.index()) return a.index() <=> b.index();
  return std::visit(
      [&]<typename T>(const T& left) -> std::weak_ordering {
        const T& right = std::get<T>(b);
        if constexpr (std::is_same_v<T, double>) {
          if (std::isnan(left) || std::isnan(right)) return std::isnan(left) <=> std::isnan(right);
          return std::strong_order(left, right);
        } else {
          return left <=> right;
        }
      },
      a);
}

Value ValueAt(const arrow::ArrayData& column, int64_t row) {
  if (!Validity(column)[row]) return {};
  switch (column.type->id()) {
    case arrow::Type::BOOL:
      return int64_t{arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row)};
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      return std::string(Strings(column)[row]);
    default:
      return VisitNumbers(column, [&]<typename T>(const T* values) -> Value { return Widened<T>{values[row]}; });
  }
}

Result<Column> Repeat(const Value& value, const DataType& type, int64_t rows, const Context& context) {
  if (IsNull(value)) return LIMNO_TRY(arrow::MakeArrayOfNull(ToArrow(type), rows, ArrowPool(context)))->data();
  const std::shared_ptr<arrow::Scalar> scalar = LIMNO_TRY(ToScalar(value, type));
  return LIMNO_TRY(arrow::MakeArrayFromScalar(*scalar, rows, ArrowPool(context)))->data();
}

}  // namespace limno
