#pragma once

#include <string_view>

#include "limno/types.h"

namespace limno::paimon {

/// A type in the JSON of schema files. Fields may lack their ids.
Result<DataType> ParseTypeJson(std::string_view json);

}  // namespace limno::paimon
