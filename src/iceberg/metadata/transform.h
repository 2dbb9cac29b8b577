#pragma once

#include <string>

#include "limno/context.h"
#include "model/schema.h"
#include "model/value.h"

namespace limno::iceberg {

struct Transform {
  enum class Kind { kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour, kVoid, kUnknown };
  Kind kind = Kind::kIdentity;
  /// The number of buckets, or the width of a truncation.
  int32_t parameter = 0;
  /// The spelling of an unknown one.
  std::string unknown;

  bool operator==(const Transform&) const = default;
};

/// In the spelling of metadata files, such as `bucket[16]`.
Transform ParseTransform(std::string_view text);
std::string ToString(const Transform& transform);

/// Fails if the transform is unknown, or not for this type.
Status CheckTransform(const Transform& transform, const DataType& source);
/// Always nullable. That of an unknown transform is STRING.
DataType ResultType(const Transform& transform, const DataType& source);

/// The transform has been checked, and `source` is a type that Iceberg has.
Result<Column> ApplyTransform(const Transform& transform, const DataType& source, const Column& values,
                              const Context& context);

/// A value of the transform's `result` type, as Java spells it for people.
std::string HumanText(const Transform& transform, const DataType& result, const Value& value);

}  // namespace limno::iceberg
