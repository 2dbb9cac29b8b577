#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <roaring/roaring.h>

#include "limno/result.h"

// Serialized Roaring bitmaps, as formats for `Uniter`.
namespace limno {

/// The portable format.
struct Bitmap32 {
  struct Free {
    void operator()(const roaring::api::roaring_bitmap_t* set) const { roaring_bitmap_free(set); }
  };
  using Set = std::unique_ptr<roaring::api::roaring_bitmap_t, Free>;

  static Result<Set> Read(std::string_view bytes);
  static void Unite(Set& set, Set& other);
  static void Write(Set& set, std::string& bytes);
};

/// The format of Java's `Roaring64Bitmap`, which is not the portable one: a radix tree of the upper 48 bits, whose
/// leaves point into a list of containers.
struct Bitmap64 {
  /// The lower 16 bits, by the upper 48. None is empty.
  using Set = std::map<uint64_t, Bitmap32::Set>;

  static Result<Set> Read(std::string_view bytes);
  static void Unite(Set& set, Set& other);
  static void Write(Set& set, std::string& bytes);
};

}  // namespace limno
