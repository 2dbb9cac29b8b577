#pragma once

#include "limno/follower.h"
#include "paimon/read/scan.h"
#include "paimon/read/split.h"

namespace limno::paimon {

/// For a scan with `changes` or one of the `since` options.
Result<ScanPlan> PlanChanges(const Store& latest, const ScanOptions& options);
/// The splits of such a scan up to the store's snapshot. Of `options`, the range and `changes` count.
Result<Splits> SplitChanges(const Store& last, const ScanOptions& options, const Predicate& filter);
/// The plan of such a scan, without splits.
Result<ScanPlan> EmptyChangePlan(const Store& last, const ScanOptions& options);

Result<std::unique_ptr<Follower>> Follow(const Address& address, const FollowOptions& options);
/// Like `TableFormat::AddSplits`, for one that is `streaming` or has `before` files.
Status AddChangeSplit(const DataSplit& split, ReadPlan& plan);

}  // namespace limno::paimon
