#pragma once

#include <functional>
#include <string>

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

/// Adds to an error where its row stands.
using Locator = std::function<Error(int64_t row, const Error& error)>;

/// Whether values of this Arrow type, in a `PlainLayout`, can go into a type that is not nested.
bool CanConvertValues(const arrow::DataType& from, const DataType& to);

/// The part of `ConvertColumn` for such values. It leaves NOT NULL unchecked.
Result<Column> ConvertValues(const arrow::ArrayData& column, const DataType& type, const Locator& locate,
                             const Context& context);

}  // namespace limno
