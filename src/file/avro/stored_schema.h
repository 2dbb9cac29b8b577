#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "file/file_format.h"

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
  /// As it was before Iceberg escaped it, if the file says.
  std::string name;
  const StoredType* type;
  int32_t id = -1;
};

struct StoredType {
  Kind kind = Kind::kNull;
  /// The bytes of a fixed.
  int32_t size = 0;
  /// Of a decimal, otherwise -1.
  int32_t scale = -1;
  /// Of a time or timestamp, otherwise 0.
  int64_t ticks_per_second = 0;
  bool is_date = false;
  /// If a value is nothing but integers, how many. Otherwise 0.
  int64_t integers = 0;
  std::vector<StoredChild> children;
  /// The levels and types that it has once references to named types are written out.
  int32_t depth = 1;
  int64_t weight = 1;
};

/// The field of `record` that holds `field`, or null. This alone decides how fields are matched.
const StoredChild* FindStored(const StoredType& record, const Field& field);

/// The branch of a union with null that has the value, or -1 for any other type.
int ValueBranch(const StoredType& type);

std::vector<StoredField> DescribeFields(const StoredType& record);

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
