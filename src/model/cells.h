#pragma once

#include <cstring>
#include <functional>
#include <numeric>
#include <string>

#include <arrow/buffer_builder.h>
#include <arrow/util/bit_util.h>

#include "model/buffers.h"
#include "model/flaw.h"
#include "model/schema.h"

namespace limno {

/// Booleans, signed integers, decimals, dates or times of any width, each as a count of its unit.
class Counts {
 public:
  explicit Counts(const arrow::ArrayData& column)
      : bytes_(column.buffers[1]->data()), offset_(column.offset), bits_(column.type->bit_width()) {}

  Int128 operator[](int64_t row) const {
    if (bits_ == 64) return Load<int64_t>(row);
    if (bits_ == 32) return Load<int32_t>(row);
    if (bits_ == 128) return Load<Decimal>(row);
    if (bits_ == 16) return Load<int16_t>(row);
    return bits_ == 8 ? Load<int8_t>(row) : arrow::bit_util::GetBit(bytes_, offset_ + row);
  }

 private:
  template <typename T>
  Int128 Load(int64_t row) const {
    return reinterpret_cast<const T*>(bytes_)[offset_ + row];
  }

  const uint8_t* bytes_;
  int64_t offset_;
  int bits_;
};

/// A FLOAT or DOUBLE column's values.
class Reals {
 public:
  explicit Reals(const arrow::ArrayData& column)
      : floats_(column.type->id() == arrow::Type::FLOAT ? column.GetValues<float>(1) : nullptr),
        doubles_(floats_ == nullptr ? column.GetValues<double>(1) : nullptr) {}

  bool narrow() const { return floats_ != nullptr; }
  double operator[](int64_t row) const { return narrow() ? floats_[row] : doubles_[row]; }

 private:
  const float* floats_;
  const double* doubles_;
};

/// Makes a column of `type` from `source`, cell by cell. Nulls stay null.
///
/// Each method calls `Flaw cell(int64_t row, T& out)`. `kAbsent` gives a null, and any other flaw goes to `blame`.
struct Recast {
  const arrow::ArrayData& source;
  const DataType& type;
  std::function<Error(int64_t row, Flaw flaw)> blame;
  const Context& context;

  /// `T` is `Int128`, of which the type's width is kept.
  template <typename Cell>
  Result<Column> ToCounts(Cell cell) const {
    const int bits = ToArrow(type)->bit_width();
    const auto values = LIMNO_TRY(Zeros((source.length * bits + 7) / 8));
    uint8_t* out = values->mutable_data();
    return Fill(values, [&](int64_t row) {
      Int128 count = 0;
      const Flaw flaw = cell(row, count);
      if (flaw == Flaw::kNone) Store(out, row, bits, count);
      return flaw;
    });
  }

  /// `T` is `float` or `double`, as the type says.
  template <typename Cell>
  Result<Column> ToReals(Cell cell) const {
    const auto values = LIMNO_TRY(Zeros(source.length * ToArrow(type)->byte_width()));
    const auto fill = [&](auto* out) { return Fill(values, [&](int64_t row) { return cell(row, out[row]); }); };
    return type.id == TypeId::kFloat ? fill(values->mutable_data_as<float>()) : fill(values->mutable_data_as<double>());
  }

  /// `T` is an empty `std::string`.
  template <typename Cell>
  Result<Column> ToStrings(Cell cell) const {
    const auto offsets = LIMNO_TRY(Zeros((source.length + 1) * 4));
    int32_t* ends = offsets->mutable_data_as<int32_t>() + 1;
    arrow::BufferBuilder bytes(ArrowPool(context));
    arrow::Status appended;
    std::string text;
    Column column = LIMNO_TRY(Fill(offsets, [&](int64_t row) {
      if (bytes.length() > INT32_MAX || !appended.ok()) return Flaw::kAbsent;
      text.clear();
      const Flaw flaw = cell(row, text);
      ends[row] = static_cast<int32_t>(text.size());
      appended = bytes.Append(text);
      return flaw;
    }));
    LIMNO_TRY(appended);
    if (bytes.length() > INT32_MAX) return BatchTooLarge();
    std::partial_sum(ends, ends + source.length, ends);
    column->buffers.push_back(LIMNO_TRY(bytes.Finish()));
    return column;
  }

  /// The source's own buffers, for a type that is laid out as the source is.
  Column Relabel() const {
    Column column = source.Copy();
    column->type = ToArrow(type);
    return column;
  }

  /// The same, once `Flaw check(int64_t row)` has found nothing.
  template <typename Check>
  Result<Column> RelabelChecked(Check check) const {
    const Validity valid(source);
    for (int64_t row = 0; row < source.length; ++row) {
      if (const Flaw flaw = check(row); flaw != Flaw::kNone && valid[row]) return blame(row, flaw);
    }
    return Relabel();
  }

 private:
  static void Store(uint8_t* out, int64_t row, int bits, Int128 count) {
    if (bits == 64) {
      reinterpret_cast<int64_t*>(out)[row] = static_cast<int64_t>(count);
    } else if (bits == 32) {
      reinterpret_cast<int32_t*>(out)[row] = static_cast<int32_t>(count);
    } else if (bits == 128) {
      reinterpret_cast<Decimal*>(out)[row] = Decimal::From(count);
    } else if (bits == 16) {
      reinterpret_cast<int16_t*>(out)[row] = static_cast<int16_t>(count);
    } else if (bits == 8) {
      out[row] = static_cast<uint8_t>(count);
    } else {
      arrow::bit_util::SetBitTo(out, row, count != 0);
    }
  }

  Result<std::shared_ptr<arrow::Buffer>> Zeros(int64_t size) const {
    std::shared_ptr<arrow::Buffer> buffer = LIMNO_TRY(Allocate<uint8_t>(size, context));
    std::memset(buffer->mutable_data(), 0, size);
    return buffer;
  }

  template <typename Cell>
  Result<Column> Fill(const std::shared_ptr<arrow::Buffer>& values, Cell cell) const {
    const auto bitmap = LIMNO_TRY(MakeBitmap(source.length, context, [](int64_t) { return true; }));
    const Validity valid(source);
    int64_t nulls = 0;
    for (int64_t row = 0, rows = source.length; row < rows; ++row) {
      const Flaw flaw = valid[row] ? cell(row) : Flaw::kAbsent;
      if (flaw == Flaw::kNone) [[likely]]
        continue;
      if (flaw != Flaw::kAbsent) return blame(row, flaw);
      arrow::bit_util::ClearBit(bitmap->mutable_data(), row);
      ++nulls;
    }
    return arrow::ArrayData::Make(ToArrow(type), source.length, {nulls == 0 ? nullptr : bitmap, values}, nulls);
  }
};

}  // namespace limno
