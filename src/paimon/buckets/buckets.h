#pragma once

#include "paimon/write/message.h"
#include "table/table_format.h"

namespace limno::paimon {

/// See `Table::NewRouter`.
Result<std::unique_ptr<RowRouter>> NewRouter(const Store& store, int32_t writer_count);
/// See `Table::Rescale`.
Result<CommitResult> Rescale(const Address& address, int32_t buckets, const Expression& partitions);
/// Writes a partition's postponed rows into level 0 of real buckets, as newer than the rows there. The partition is
/// that of the store's snapshot.
Result<Rewrite> PlacePostponed(const Store& store, const Partition& partition, NewFiles& new_files);

}  // namespace limno::paimon
