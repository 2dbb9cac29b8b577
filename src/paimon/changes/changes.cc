#include "paimon/changes/changes.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<ScanPlan> PlanChanges(const Store& latest, const ScanOptions& options) {
  return Unsupported("NOT BUILT YET: PlanChanges");
}
Result<std::unique_ptr<Follower>> Follow(const Address& address, const FollowOptions& options) {
  return Unsupported("NOT BUILT YET: Follow");
}
Status AddChangeSplit(const DataSplit& split, ReadPlan& plan) { return Unsupported("NOT BUILT YET: AddChangeSplit"); }

}  // namespace limno::paimon
