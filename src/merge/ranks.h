#pragma once

#include <span>
#include <vector>

#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// A number for each row, at most the number of rows, that is the same just where the values are. A null has 0.
/// Unless they are arrays or maps, greater values have greater numbers.
Result<std::vector<uint32_t>> Ranks(const Column& column, const DataType& type, const Context& context);

/// The same for some fields of a column of ROWs, in the order of their names. No row has 0.
Result<std::vector<uint32_t>> RanksBy(std::span<const std::string> names, const arrow::ArrayData& rows, Fields fields,
                                      const Context& context);

}  // namespace limno
