#pragma once

#include "model/convert_values.h"

namespace limno {

/// Takes cells of JSON apart by one level, into the list, map or struct of text that has the shape of a nested `type`.
/// Strings lose their quotes, except for a VARIANT. All else keeps its spelling, so that no digit is lost on the way.
Result<Column> SplitJson(const arrow::ArrayData& text, const DataType& type, const Locator& locate,
                         const Context& context);

}  // namespace limno
