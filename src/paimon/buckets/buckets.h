#pragma once

#include "paimon/write/message.h"
#include "table/table_format.h"

namespace limno::paimon {

Result<std::unique_ptr<RowRouter>> NewRouter(const Store& store, int32_t writer_count);
Result<CommitResult> Rescale(const Address& address, int32_t buckets, const Expression& partitions);
/// Writes a partition's postponed rows into level 0 of real buckets, as newer than the rows there.
Result<Rewrite> PlacePostponed(const Store& store, const Partition& partition, NewFiles& new_files);

}  // namespace limno::paimon
