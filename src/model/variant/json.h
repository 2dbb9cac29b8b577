#pragma once

#include <string>

#include "model/convert_values.h"

namespace limno {

/// Makes a VARIANT column from cells of JSON text. A blank cell, `NULL` and `\N` are null; `null` is JSON's null.
/// As in Java, numbers without an exponent keep up to 38 digits exactly, and others are doubles.
Result<Column> VariantsFromJson(const arrow::ArrayData& text, const Locator& locate, const Context& context);

/// Appends a valid cell of a VARIANT column, which is not null, as JSON. What JSON has no type for is a string.
void AppendVariantJson(std::string& out, const arrow::ArrayData& column, int64_t row);

}  // namespace limno
