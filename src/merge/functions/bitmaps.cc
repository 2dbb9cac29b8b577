#include "merge/functions/bitmaps.h"

#include "merge/functions/unions.h"

namespace limno {

using namespace roaring::api;

Result<Bitmap32::Set> Bitmap32::Read(std::string_view bytes) {
  Set set(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
  const char* reason = nullptr;
  if (set && roaring_bitmap_internal_validate(set.get(), &reason)) return set;
  return Invalid("a value is not a 32-bit Roaring bitmap");
}

void Bitmap32::Unite(Set& set, Set& other) { roaring_bitmap_or_inplace(set.get(), other.get()); }

void Bitmap32::Write(Set& set, std::string& bytes) {
  roaring_bitmap_run_optimize(set.get());
  bytes.resize(roaring_bitmap_portable_size_in_bytes(set.get()));
  roaring_bitmap_portable_serialize(set.get(), bytes.data());
}

Result<Column> UniteBitmaps(const AggregateInput& input) {
  return input.aggregate.function == Function::kBitmap32 ? Uniter<Bitmap32>::Run(input) : Uniter<Bitmap64>::Run(input);
}

}  // namespace limno
