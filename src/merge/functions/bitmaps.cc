#include <memory>

#include <roaring/roaring.h>

#include "merge/functions/unions.h"

namespace limno {
namespace {

using namespace roaring::api;

struct Bitmap32 {
  using Set = std::unique_ptr<roaring_bitmap_t, decltype(&roaring_bitmap_free)>;

  static Result<Set> Read(std::string_view bytes) {
    Set set(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()), roaring_bitmap_free);
    const char* reason = nullptr;
    if (set && roaring_bitmap_internal_validate(set.get(), &reason)) return set;
    return Invalid("a value is not a 32-bit Roaring bitmap");
  }

  static void Unite(Set& set, const Set& other) { roaring_bitmap_or_inplace(set.get(), other.get()); }

  static void Write(Set& set, std::string& bytes) {
    roaring_bitmap_run_optimize(set.get());
    bytes.resize(roaring_bitmap_portable_size_in_bytes(set.get()));
    roaring_bitmap_portable_serialize(set.get(), bytes.data());
  }
};

}  // namespace

Result<Column> UniteBitmaps(const AggregateInput& input) {
  if (input.aggregate.function == Function::kBitmap64) return Unsupported("Limno cannot unite 64-bit bitmaps");
  return Uniter<Bitmap32>::Run(input);
}

Result<Column> UniteSketches(const AggregateInput& /*input*/) { return Unsupported("Limno cannot unite sketches"); }

}  // namespace limno
