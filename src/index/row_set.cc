#include "index/row_set.h"

namespace limno {
namespace {

RowSet AtLeast(const BitSlices& numbers, uint64_t least) {
  if (std::cmp_greater(std::bit_width(least), numbers.slices.size())) return {};
  RowSet rows = numbers.present;
  // After each bit, these are the rows whose bits so far make at least what those of `least` do.
  for (size_t bit = std::countr_zero(least); bit < numbers.slices.size(); ++bit) {
    if (((least >> bit) & 1) != 0) {
      rows &= numbers.slices[bit];
    } else {
      rows |= numbers.slices[bit];
    }
  }
  return rows;
}

RowSet Exactly(const BitSlices& numbers, uint64_t number) {
  if (std::cmp_greater(std::bit_width(number), numbers.slices.size())) return {};
  RowSet rows = numbers.present;
  for (size_t bit = 0; bit < numbers.slices.size(); ++bit) {
    if (((number >> bit) & 1) != 0) {
      rows &= numbers.slices[bit];
    } else {
      rows -= numbers.slices[bit];
    }
  }
  return rows;
}

}  // namespace

RowSet RowsBelow(int64_t end) {
  RowSet rows;
  rows.addRange(0, end);
  return rows;
}

void PutRows(std::string& out, RowSet rows) {
  rows.runOptimize();
  const size_t start = out.size();
  out.resize(start + rows.getSizeInBytes());
  rows.write(out.data() + start);
}

RowSet ReadRows(ByteReader& in) {
  using namespace roaring::api;
  const std::string_view bytes = in.Peek(in.remaining());
  roaring_bitmap_t* read = roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size());
  const char* reason = nullptr;
  const bool valid = read != nullptr && roaring_bitmap_internal_validate(read, &reason);
  RowSet rows = read == nullptr ? RowSet() : RowSet(read);
  in.Expect(valid, "a bitmap");
  if (!in.ok()) return {};
  in.Take(static_cast<int64_t>(roaring_bitmap_portable_deserialize_size(bytes.data(), bytes.size())));
  return rows;
}

RowSet BitSlices::Between(uint64_t low, uint64_t high) const {
  if (low == high) return Exactly(*this, low);
  return high == UINT64_MAX ? AtLeast(*this, low) : AtLeast(*this, low) - AtLeast(*this, high + 1);
}

}  // namespace limno
