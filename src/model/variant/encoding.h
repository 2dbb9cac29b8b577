#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "model/variant/scalar.h"

// Parquet's variant encoding. A value is a view of its bytes. Nothing here reads outside the bytes that it is given:
// damage throws an `Error`.
namespace limno::variant {

/// How deep objects and arrays may nest, and how large a value or its keys may be. Both are Java's limits.
inline constexpr int kMaxDepth = 1000;
inline constexpr size_t kMaxBytes = 128 << 20;

[[noreturn]] void ThrowDamaged(std::string_view how);
/// For a container that lies within `depth` others.
void CheckDepth(int depth);

/// The keys that a variant's metadata lists, by id.
class Keys {
 public:
  explicit Keys(std::string_view metadata);

  uint32_t size() const { return size_; }
  std::string_view operator[](uint32_t id) const;

 private:
  int width_;
  uint32_t size_;
  const char* offsets_;
  std::string_view text_;
};

/// The value at the start of `bytes`, without what follows it.
std::string_view FirstValue(std::string_view bytes);
Scalar Decode(std::string_view value);
bool IsObject(std::string_view value);
bool IsArray(std::string_view value);

/// The members of an object, in the order of their keys, or the elements of an array.
class Container {
 public:
  explicit Container(std::string_view value);

  uint32_t size() const { return size_; }
  /// Its bytes, without what follows it.
  std::string_view whole() const { return {start_, data_.end()}; }
  std::string_view operator[](uint32_t position) const;
  /// Empty if the object lacks the key.
  std::string_view Find(std::string_view key, const Keys& keys) const;

  /// Calls `visit(id of the key, value)`. The ids of elements are 0.
  template <typename Visitor>
  void ForEach(Visitor&& visit) const {
    // Members that shared their bytes could make a small value stand for a huge one.
    size_t left = data_.size();
    for (uint32_t i = 0; i < size_; ++i) {
      const std::string_view member = (*this)[i];
      if (member.size() > left) ThrowDamaged("its members overlap");
      left -= member.size();
      visit(IdAt(i), member);
    }
  }

 private:
  uint32_t IdAt(uint32_t position) const;

  const char* start_;
  int id_width_;
  int offset_width_;
  uint32_t size_;
  const char* ids_;
  const char* offsets_;
  std::string_view data_;
};

/// Checks all of a variant, so that no reader will stumble over it.
void Validate(std::string_view metadata, std::string_view value);

/// Of any kind but an object or an array.
void AppendScalar(std::string& out, const Scalar& scalar);

struct Member {
  uint32_t id = 0;
  /// From the first byte of the container's members.
  uint32_t offset = 0;
};

/// Makes an object or an array of the values that `out` has from `start` on.
void CloseContainer(std::string& out, size_t start, std::span<const Member> members, bool object);
void AppendMetadata(std::string& out, std::span<const std::string_view> keys);

}  // namespace limno::variant
