#include "paimon/buckets/buckets.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<std::unique_ptr<RowRouter>> NewRouter(const Store& store, int32_t writer_count) {
  return Unsupported("NOT BUILT YET: NewRouter");
}
Result<CommitResult> Rescale(const Address& address, int32_t buckets, const Expression& partitions) {
  return Unsupported("NOT BUILT YET: Rescale");
}
Result<Rewrite> PlacePostponed(const Store& store, const Partition& partition, NewFiles& new_files) {
  return Unsupported("NOT BUILT YET: PlacePostponed");
}

}  // namespace limno::paimon
