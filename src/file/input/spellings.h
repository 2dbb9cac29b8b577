#pragma once

#include <string_view>

#include "file/input/input.h"

namespace limno {

/// Whether text is a number or a date in any spelling, ambiguous ones included.
bool LooksLikeValue(std::string_view text);

/// Respells the cells of a text column that start like 01/02/2024 or 1-2-2024 so that they can mean only one day.
Result<Column> SettleDates(const Column& text, DateOrder order, const Context& context);

}  // namespace limno
