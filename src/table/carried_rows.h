#pragma once

#include "table/read_plan.h"

namespace limno {

/// For the files that one commit removed, which are the first `removed` of `files`, and those that it added: deletes
/// the rows that it only carried over. Each removed row cancels at most one added row that is equal in `fields`.
///
/// The files are read for that once, at first need. Their rows are compared by a hash of 128 bits, in an external sort.
void CancelCarriedRows(std::span<Segment> files, size_t removed, Schema fields, FileOptions options);

}  // namespace limno
