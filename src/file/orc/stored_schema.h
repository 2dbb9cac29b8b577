#pragma once

#include <memory>
#include <optional>

#include <orc/Type.hh>

#include "file/file_format.h"

namespace limno {

/// The ORC schema that the dialect's Java library gives these fields, except that CHAR is a string: ORC's own would
/// lose trailing spaces.
std::unique_ptr<orc::Type> ToOrcSchema(Fields fields, const FileOptions& options);

/// Of the children of a stored type. Throws.
std::vector<StoredField> DescribeOrcFields(const orc::Type& parent);

/// The position of a field in a stored struct.
std::optional<uint64_t> FindOrcField(const orc::Type& row, std::string_view name);

/// Whether the stored type holds values of `type`, children aside.
bool HoldsValuesOf(const orc::Type& stored, const DataType& type);

/// Fails, naming the column, unless the fields that `row` has hold values of their types.
Status CheckOrcReadable(const orc::Type& row, Fields fields);

/// Whether any field, at any depth, is of this type.
bool UsesType(Fields fields, TypeId id);

}  // namespace limno
