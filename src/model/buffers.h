#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include "base/memory.h"
#include "base/try.h"
#include "model/value.h"

// Direct access to the buffers of a `Column`, for loops over its rows.
namespace limno {

/// A decimal as it lies in an Arrow buffer, which need not be aligned to 16 bytes.
struct Decimal {
  uint64_t low;
  int64_t high;

  static Decimal From(Int128 value) { return {static_cast<uint64_t>(value), static_cast<int64_t>(value >> 64)}; }
  operator Int128() const { return (Int128{high} << 64) | low; }
};

/// The alternative of `Value` that holds a `T`.
template <typename T>
using Widened =
    std::conditional_t<std::is_integral_v<T>, int64_t, std::conditional_t<std::is_floating_point_v<T>, double, Int128>>;

/// Says whether each row has a value.
class Validity {
 public:
  explicit Validity(const arrow::ArrayData& column)
      : bits_(column.GetNullCount() == 0 ? nullptr : column.buffers[0]->data()), offset_(column.offset) {}

  bool all() const { return bits_ == nullptr; }
  bool operator[](int64_t row) const { return all() || ((bits_[(offset_ + row) >> 3] >> ((offset_ + row) & 7)) & 1); }

 private:
  const uint8_t* bits_;
  int64_t offset_;
};

/// The values of a string or binary column.
struct Strings {
  explicit Strings(const arrow::ArrayData& column)
      : offsets(column.GetValues<int32_t>(1)), bytes(column.GetValues<char>(2, 0)) {}

  std::string_view operator[](int64_t row) const {
    return {bytes + offsets[row], static_cast<size_t>(offsets[row + 1] - offsets[row])};
  }

  const int32_t* offsets;
  const char* bytes;
};

inline constexpr size_t kShortCopy = 32;

/// Copies a string without a call or a branch on its length, if it is short. The source has `readable` bytes, and the
/// target has room for `kShortCopy` bytes more than `length`.
inline void CopyString(void* target, const void* source, size_t length, size_t readable) {
  if (length <= kShortCopy && readable >= kShortCopy) [[likely]] {
    std::memcpy(target, source, kShortCopy);
  } else if (length > 0) {
    std::memcpy(target, source, length);
  }
}

/// Calls `visit` with a typed pointer to the values of a column of numbers, dates, times, timestamps or decimals.
template <typename Visitor>
decltype(auto) VisitNumbers(const arrow::ArrayData& column, Visitor&& visit) {
  switch (column.type->id()) {
    case arrow::Type::INT8:
      return visit(column.GetValues<int8_t>(1));
    case arrow::Type::INT16:
      return visit(column.GetValues<int16_t>(1));
    case arrow::Type::INT32:
    case arrow::Type::DATE32:
    case arrow::Type::TIME32:
      return visit(column.GetValues<int32_t>(1));
    case arrow::Type::FLOAT:
      return visit(column.GetValues<float>(1));
    case arrow::Type::DOUBLE:
      return visit(column.GetValues<double>(1));
    case arrow::Type::DECIMAL128:
      return visit(column.GetValues<Decimal>(1));
    default:
      return visit(column.GetValues<int64_t>(1));
  }
}

/// For a column that outgrows its 32-bit offsets.
inline Error BatchTooLarge() { return Unsupported("a batch of one column would hold more than 2 GiB"); }

/// Uninitialized memory for `count` values of `T`.
template <typename T>
Result<std::shared_ptr<arrow::Buffer>> Allocate(int64_t count, const Context& context) {
  return LIMNO_TRY(arrow::AllocateBuffer(count * static_cast<int64_t>(sizeof(T)), ArrowPool(context)));
}

/// A bitmap in which bit `i` is `test(i)`.
template <typename Test>
Result<std::shared_ptr<arrow::Buffer>> MakeBitmap(int64_t count, const Context& context, Test&& test) {
  std::shared_ptr<arrow::Buffer> bitmap = LIMNO_TRY(Allocate<uint8_t>((count + 7) / 8, context));
  uint8_t* out = bitmap->mutable_data();
  for (int64_t first = 0; first < count; first += 8) {
    unsigned byte = 0;
    for (int64_t i = first; i < std::min(first + 8, count); ++i) byte |= static_cast<unsigned>(test(i)) << (i - first);
    *out++ = byte;
  }
  return bitmap;
}

}  // namespace limno
