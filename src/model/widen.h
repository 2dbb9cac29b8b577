#pragma once

#include <optional>

#include "limno/types.h"
#include "model/batch.h"

// Wider types for types that are not nested.
namespace limno {

/// Whether `wider` is another type that holds every value of `type`, with the same meaning. Nullability does not count.
bool IsWidening(const DataType& type, const DataType& wider);

/// The narrowest type that holds the values of both. Empty unless that is a widening of `type`.
std::optional<DataType> WiderType(const DataType& type, const DataType& other);

/// The narrowest decimal that holds the values of `decimal` and the numbers in a column of text, if one is wider.
std::optional<DataType> WiderDecimal(const DataType& decimal, const arrow::ArrayData& text);

}  // namespace limno
