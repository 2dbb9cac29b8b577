#pragma once

#include <span>

#include "limno/context.h"
#include "model/batch.h"

namespace limno {

/// A row in one of several columns or batches.
struct RowRef {
  uint32_t source;
  uint32_t row;
};

/// Copies the given rows of same-typed `sources` into one column. There is at least one source.
Result<Column> Gather(std::span<const Column> sources, std::span<const RowRef> rows, const Context& context);

/// Copies the given rows of one column.
Result<Column> Take(const Column& source, std::span<const uint32_t> rows, const Context& context);
Result<Batch> Take(const Batch& source, std::span<const uint32_t> rows, const Context& context);

}  // namespace limno
