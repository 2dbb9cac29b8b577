#pragma once

#include <bit>
#include <span>
#include <string>
#include <vector>

#include <roaring/roaring.hh>

#include "base/java_bytes.h"

namespace limno {

/// Positions in a file.
using RowSet = roaring::Roaring;

RowSet RowsBelow(int64_t end);
/// In Roaring's portable form.
void PutRows(std::string& out, RowSet rows);
/// Looks at all that `in` has left, and moves it past the set.
RowSet ReadRows(ByteReader& in);

/// Unsigned numbers of rows, as one set for each bit.
struct BitSlices {
  /// `number_of(code)` is below 2 to the power of `bits`, or negative if rows of that code have no number.
  template <typename NumberOf>
  static BitSlices Of(std::span<const uint32_t> codes, int bits, NumberOf number_of) {
    constexpr size_t kStretch = 4096;
    BitSlices built{.slices = std::vector<RowSet>(bits)};
    std::vector<int64_t> numbers(kStretch);
    std::vector<uint32_t> rows(kStretch);
    for (size_t first = 0; first < codes.size(); first += kStretch) {
      const size_t count = std::min(kStretch, codes.size() - first);
      for (size_t i = 0; i < count; ++i) numbers[i] = number_of(codes[first + i]);
      const auto add = [&](RowSet& set, int64_t mask, int64_t wanted) {
        size_t kept = 0;
        for (size_t i = 0; i < count; ++i) {
          rows[kept] = first + i;
          kept += (numbers[i] & mask) == wanted;
        }
        set.addMany(kept, rows.data());
      };
      add(built.present, INT64_MIN, 0);
      for (int bit = 0; bit < bits; ++bit) add(built.slices[bit], INT64_MIN | (int64_t{1} << bit), int64_t{1} << bit);
    }
    return built;
  }

  /// The rows whose number is from `low` to `high`.
  RowSet Between(uint64_t low, uint64_t high) const;

  /// The rows that have a number.
  RowSet present;
  /// The lowest bit first.
  std::vector<RowSet> slices;
};

}  // namespace limno
