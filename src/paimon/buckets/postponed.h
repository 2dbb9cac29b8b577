#pragma once

#include "paimon/write/data_files.h"

// The files of rows that wait for their bucket. They are unsorted, and have no sequence numbers: their order is that
// of their rows, and that of the times at which one writer made them.
namespace limno::paimon {

/// Without the partition and the bucket.
Placement PostponedPlacement(const TableSchema& schema, int32_t writer_number);

/// New postponed files, none of which claims to be older than what its writer has in the partition.
Files DatedAfterOthers(const Files& files, const Partition& partition);

/// A partition's postponed files, oldest first.
Files PostponedFiles(const Partition& partition);
/// The number of real buckets that they go to.
Result<int32_t> BucketsForPostponed(const TableSchema& schema, const Partition& partition);

}  // namespace limno::paimon
