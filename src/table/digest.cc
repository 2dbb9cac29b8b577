#include "table/digest.h"

#include <bit>
#include <cmath>
#include <numeric>

#include <arrow/util/bit_util.h>

#include "table/reader.h"

namespace limno {
namespace {

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

template <typename T>
uint64_t BitsOf(T value) {
  if constexpr (std::is_same_v<T, Decimal>) return Mix(value.low, value.high);
  if constexpr (std::is_floating_point_v<T>) return std::isnan(value) ? 1 : std::bit_cast<uint64_t>(double{value});
  if constexpr (std::is_integral_v<T>) return value;
}

std::vector<uint64_t> HashValues(const arrow::ArrayData& column) {
  std::vector<uint64_t> hashes(column.length);
  const auto each = [&](const auto& hash_of) {
    for (int64_t row = 0; row < column.length; ++row) hashes[row] = Mix(hashes[row], hash_of(row));
  };
  const arrow::Type::type type = column.type->id();
  if (type == arrow::Type::STRUCT) {
    for (const Column& child : column.child_data) {
      each([values = HashValues(*child->Slice(column.offset, column.length))](int64_t row) { return values[row]; });
    }
  } else if (type == arrow::Type::LIST || type == arrow::Type::MAP) {
    const auto* offsets = column.GetValues<int32_t>(1);
    const std::vector<uint64_t> items =
        HashValues(*column.child_data[0]->Slice(offsets[0], offsets[column.length] - offsets[0]));
    const uint64_t* first = items.data();
    each([&](int64_t row) {
      return std::accumulate(first + (offsets[row] - offsets[0]), first + (offsets[row + 1] - offsets[0]), uint64_t{0},
                             Mix);
    });
  } else if (type == arrow::Type::STRING || type == arrow::Type::BINARY) {
    each([strings = Strings(column)](int64_t row) { return std::hash<std::string_view>()(strings[row]); });
  } else if (type == arrow::Type::BOOL) {
    each([&](int64_t row) { return arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row); });
  } else {
    VisitNumbers(column, [&](const auto* values) { each([values](int64_t row) { return BitsOf(values[row]); }); });
  }
  const Validity valid(column);
  for (int64_t row = 0; !valid.all() && row < column.length; ++row) hashes[row] = valid[row] ? hashes[row] : 0;
  return hashes;
}

}  // namespace

Status Digest::Add(const RowSource& source, size_t columns) {
  std::vector<uint64_t> hashes(source.rows());
  for (size_t column = 0; column < columns && !hashes.empty(); ++column) {
    std::ranges::transform(hashes, HashValues(*LIMNO_TRY(source.Fetch(column, {0, source.rows()}))), hashes.begin(),
                           Mix);
  }
  rows += source.rows();
  sum = std::reduce(hashes.begin(), hashes.end(), sum);
  return {};
}

Status Verify(ReadPlan plan, const Digest& expected, const Context& context) {
  Digest found;
  const size_t columns = plan.fields.size();
  LIMNO_TRY(ReadInto(std::move(plan), [&](const RowSource& rows) { return found.Add(rows, columns); }, context));
  if (found == expected) return {};
  return Corrupt("the {} rows that were read back differ from the {} that were written; nothing was committed",
                 found.rows, expected.rows);
}

}  // namespace limno
