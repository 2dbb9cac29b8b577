#pragma once

#include <vector>

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno {

/// What one Parquet leaf stores of some rows.
struct ShreddedLeaf {
  /// Without nulls.
  Column values;
  /// One for each slot; empty if every slot has a value.
  std::vector<uint32_t> definitions;
  /// One for each slot; may be empty for a leaf that is not repeated.
  std::vector<uint32_t> repetitions;
};

/// Takes a column apart into its leaves, in schema order. Map keys are required, whatever their type says.
Result<std::vector<ShreddedLeaf>> Shred(const Column& column, const DataType& type, const Context& context);

}  // namespace limno
