#pragma once

#include <string>

#include <arrow/util/bit_util.h>

#include "base/java_bytes.h"
#include "model/buffers.h"
#include "model/number_bytes.h"
#include "model/time_text.h"

namespace limno {

/// How the values of a type become an index's keys: strings, or else integers that order as the values do.
struct KeyType {
  explicit KeyType(const DataType& type);

  /// Calls `visit(row, key)` for each row that is not null, with a `std::string_view` or an `int64_t`.
  /// Decimals beyond 64 bits get the key `INT64_MIN`.
  template <typename Visitor>
  void ForEachKey(const arrow::ArrayData& column, Visitor visit) const {
    const Validity valid(column);
    const auto each = [&](auto key_at) {
      for (int64_t row = 0, rows = column.length; row < rows; ++row) {
        if (valid[row]) visit(row, key_at(row));
      }
    };
    if (width == 0) {
      each([strings = Strings(column)](int64_t row) { return strings[row]; });
    } else if (column.type->id() == arrow::Type::BOOL) {
      const uint8_t* bits = column.buffers[1]->data();
      each([&](int64_t row) -> int64_t { return arrow::bit_util::GetBit(bits, column.offset + row); });
    } else {
      VisitNumbers(column, [&](const auto* values) {
        using Wide = Widened<std::remove_cvref_t<decltype(*values)>>;
        each([&](int64_t row) { return NumberKey(static_cast<Wide>(values[row])); });
      });
    }
  }

  /// The key of a value that is not null, as `ForEachKey` gives it.
  Value KeyOf(const Value& value) const;
  /// The integer that Java stores and hashes for a key: for a real, its bits.
  int64_t StoredBits(int64_t key) const;
  void Put(std::string& out, int64_t key) const;
  Value Read(ByteReader& in) const;

  /// Bytes of a stored key. 0 is a string after its length.
  int width;
  bool real;
  /// Nanoseconds are indexed as microseconds, so that different values share a key.
  bool coarse;

 private:
  int64_t NumberKey(int64_t value) const { return coarse ? FloorDivide(value, int64_t{1000}) : value; }
  static int64_t NumberKey(double value) { return OrderedBits(value); }
  static int64_t NumberKey(Int128 value) {
    return value == static_cast<int64_t>(value) ? static_cast<int64_t>(value) : INT64_MIN;
  }
};

}  // namespace limno
