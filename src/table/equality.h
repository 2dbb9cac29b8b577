#pragma once

#include <vector>

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

/// A row of one column and a row of another. Several pairs may answer one question.
struct RowPair {
  uint32_t left;
  uint32_t right;
  uint32_t question;
};

/// Sets `differs[question]` for each pair whose values differ. Null equals null, NaN equals NaN, -0.0 differs from 0.0,
/// and the order of a map's entries does not count.
Status MarkDifferences(const DataType& type, const Column& left, const Column& right, std::vector<RowPair> pairs,
                       std::vector<uint8_t>& differs, const Context& context);

}  // namespace limno
