#pragma once

#include "model/schema.h"

// The VARIANT type, and the types under which files store it.
//
// A *stored type* is a VARIANT whose children are the parts that a file has: `metadata`, `value` and, if it is
// shredded, `typed_value`. That is a scalar, a ROW with a *group* for each shredded key, or an ARRAY of groups. A group
// is a ROW of `value` and perhaps `typed_value` again. What `typed_value` does not hold of a value is in `value`.
namespace limno {

inline constexpr std::string_view kVariantMetadata = "metadata";
inline constexpr std::string_view kVariantValue = "value";
inline constexpr std::string_view kVariantTypedValue = "typed_value";

DataType VariantType();
/// At any depth.
bool HasVariant(const DataType& type);
/// The type with a ROW in place of each VARIANT. Their columns are the same.
DataType VariantsAsRows(DataType type);

/// The stored type in which the parts of values that fit `shape` have columns of their own. `shape` is made of scalars,
/// ROWs for objects, ARRAYs, and VARIANT for any value. Fails for a type that variants lack.
Result<DataType> ShreddedType(const DataType& shape);

/// Of a stored type or a group. Null if it has no `typed_value`.
const DataType* TypedPart(const DataType& group);

}  // namespace limno
