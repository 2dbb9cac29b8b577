#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/schema.h"

namespace limno::avro {

enum class Kind : uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kEnum,
  kArray,
  kMap,
  kRecord,
  kUnion,
};

std::string_view KindName(Kind kind);

struct StoredType;

/// A field of a record, a branch of a union, the items of an array or the values of a map.
struct StoredChild {
  std::string name;
  const StoredType* type;
};

struct StoredType {
  Kind kind = Kind::kNull;
  /// The bytes of a fixed.
  int32_t size = 0;
  /// Of a decimal, otherwise -1.
  int32_t scale = -1;
  /// Of a timestamp, otherwise 0.
  int64_t ticks_per_second = 0;
  std::vector<StoredChild> children;
  /// The levels and types that it has once references to named types are written out.
  int32_t depth = 1;
  int64_t weight = 1;
};

/// The field of `record` that holds `field`, or null. This alone decides how fields are matched.
const StoredChild* FindStored(const StoredType& record, const Field& field);

/// The schema in a file's header. Its root is a record, and no type contains itself.
class StoredSchema {
 public:
  /// Throws.
  explicit StoredSchema(std::string_view json);
  StoredSchema(const StoredSchema&) = delete;
  StoredSchema& operator=(const StoredSchema&) = delete;

  const StoredType& root() const { return *root_; }

 private:
  std::deque<StoredType> types_;
  const StoredType* root_;
};

/// Parsing costs more than decoding a small manifest, so each thread remembers its last few schemas. Throws.
std::shared_ptr<const StoredSchema> ParseStoredSchema(std::string_view json);

}  // namespace limno::avro
