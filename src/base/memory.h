#pragma once

#include <arrow/type_fwd.h>

#include "limno/context.h"

namespace limno {

/// The pool for every Arrow buffer made on this context. It outlives the context, as batches may.
arrow::MemoryPool* ArrowPool(const Context& context);

/// The memory that this process may use: the machine's, or its container's if that is less.
int64_t AvailableMemory();

/// The cores that this process may run on.
int AvailableCores();

}  // namespace limno
