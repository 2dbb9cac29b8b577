#pragma once

#include "table/deletion_vector.h"
#include "table/read_plan.h"

namespace limno {

/// Finds the live rows of sorted runs that have one of some keys, reading key columns alone, and only of the files and
/// blocks that may have one. `keys` gives the columns of `key`, in rising order and with no key twice.
/// Returns the positions of those rows by the path of their file.
Result<std::map<std::string, DeletionVector>> Probe(const BatchStream& keys, Fields key,
                                                    std::span<const SortedRun> runs, const FileOptions& options,
                                                    const Context& context);

}  // namespace limno
