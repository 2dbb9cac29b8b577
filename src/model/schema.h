#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "limno/types.h"

namespace limno {

using Fields = std::span<const Field>;

inline constexpr int32_t kUuidBytes = 16;

bool IsNested(const DataType& type);
/// CHAR and VARCHAR.
bool IsText(const DataType& type);
/// CHAR, VARCHAR, BINARY and VARBINARY; and UUID, whose columns are binaries of `kUuidBytes` each.
bool IsVariableWidth(const DataType& type);
bool IsTimestamp(const DataType& type);
/// Of the Arrow unit of a time or timestamp type.
int64_t TicksPerSecond(const DataType& type);

/// Whether values of the two types are the same in memory and in meaning, so that nothing needs converting.
/// Nullability at the top does not count; that of nested fields does, as do the ids and names of fields of rows.
bool SameValues(const DataType& a, const DataType& b);

/// Null if there is none.
const Field* FindField(Fields fields, int32_t id);
const Field* FindField(Fields fields, std::string_view name);
/// The position of a column that a user named: the exact name, or else the only one that differs just in letter case.
/// The error suggests a near miss, or lists the columns. The `likely` position is tried first.
Result<size_t> ResolveColumn(Fields fields, std::string_view name, size_t likely = 0);
std::vector<std::string> FieldNames(Fields fields);
/// Of a field that is there.
inline size_t PositionOf(Fields fields, int32_t id) { return FindField(fields, id) - fields.data(); }
/// `first`, then the fields of `second` whose ids it lacks.
Schema UnionOf(Fields first, Fields second);

/// See `TypeId`, but a UUID is a binary. Map keys are never nullable.
std::shared_ptr<arrow::DataType> ToArrow(const DataType& type);
std::shared_ptr<arrow::Schema> ToArrow(Fields fields);
/// The types that leave the engine, in which a UUID is Arrow's extension type. See model/public_layout.h.
std::shared_ptr<arrow::DataType> ToPublicArrow(const DataType& type);
std::shared_ptr<arrow::Schema> ToPublicArrow(Fields fields);
/// The narrowest column types that hold every value of these Arrow types.
Result<Schema> FromArrow(const arrow::Schema& schema);
Result<DataType> FromArrow(const arrow::DataType& type);

}  // namespace limno
