#pragma once

#include <functional>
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

/// In place of the row of a slot that ended in a null or an empty collection further up.
inline constexpr uint32_t kNoRow = UINT32_MAX;

using LeafSink = std::function<Status(const ShreddedLeaf&)>;

/// Takes a column apart, and passes on its leaves in schema order. Map keys are required, whatever their type says.
/// A VARIANT may have a stored type, while its column has the usual one.
Status Shred(const Column& column, const DataType& type, const LeafSink& sink, const Context& context);

}  // namespace limno
