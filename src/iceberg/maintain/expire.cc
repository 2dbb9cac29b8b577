#include "iceberg/maintain/expire.h"

#include <algorithm>

#include "iceberg/maintain/reach.h"
#include "iceberg/maintain/retention.h"
#include "iceberg/metadata/change.h"
#include "table/retention.h"

namespace limno::iceberg {
namespace {

/// Finds the files to remove before the commit, from the very version that the commit changes, so that a file that
/// cannot be read stops everything. After a lost race it reads only what is new.
class Expiry {
 public:
  explicit Expiry(const ExpireOptions& options) : options_(options) {}

  Result<Change> Plan(const Store& store) {
    const Expired expired = FindExpired(store, options_, store.context().clock().NowMillis());
    Cleaner fresh = LIMNO_TRY(NewCleaner(store));
    const bool starts_over = !cleaner_ || ids_.empty() || !std::ranges::includes(expired.snapshot_ids, ids_);
    if (starts_over) {
      cleaner_ = std::move(fresh);
      ids_ = expired.snapshot_ids;
      kept_ = {};
    }
    Change change;
    for (const std::string& name : expired.refs) change.updates.emplace_back(RemoveRef{name});
    if (ids_.empty()) return change;
    if (const Status found = FindFiles(store, starts_over); !found.ok()) {
      cleaner_.reset();
      return found.error();
    }
    change.updates.emplace_back(RemoveSnapshots{in_order_});
    return change;
  }

  Result<CleanResult> Finish() {
    CleanResult result{.files = LIMNO_TRY(cleaner_.value().Unneeded())};
    if (!ids_.empty()) result.snapshot_ids = in_order_;
    if (options_.dry_run) return result;
    LIMNO_TRY(
        Naming("the snapshots were expired, but files are left for cleaning", cleaner_.value().Remove(result.files)));
    return result;
  }

 private:
  Status FindFiles(const Store& store, bool proposes) {
    Cleaner& cleaner = cleaner_.value();
    const auto propose = [&](const std::string& path) { return cleaner.Propose(path); };
    const auto spare = [&](const std::string& path) { return cleaner.Spare(path); };
    const TableMetadata& table = store.metadata();
    std::vector<Snapshot> going;
    std::vector<Snapshot> staying;
    in_order_.clear();
    for (const Snapshot& snapshot : table.snapshots) {
      (ids_.contains(snapshot.id) ? going : staying).push_back(snapshot);
      if (ids_.contains(snapshot.id)) in_order_.push_back(snapshot.id);
    }
    std::vector<StatisticsFile> statistics = table.statistics;
    statistics.append_range(table.partition_statistics);

    const Reached needed = LIMNO_TRY(kept_.Extend(store, staying));
    if (proposes) {
      const Reached unneeded = LIMNO_TRY(Reach(kept_).Extend(store, going, IfMissing::kSkip));
      LIMNO_TRY(VisitFiles(store, unneeded, propose, IfMissing::kSkip));
      for (const StatisticsFile& file : statistics) {
        if (ids_.contains(file.snapshot_id)) LIMNO_TRY(propose(LIMNO_TRY(store.Resolve(file.path))));
      }
    }
    for (const StatisticsFile& file : statistics) {
      if (!ids_.contains(file.snapshot_id)) LIMNO_TRY(spare(LIMNO_TRY(store.Resolve(file.path))));
    }
    return VisitFiles(store, needed, spare);
  }

  const ExpireOptions& options_;
  std::optional<Cleaner> cleaner_;
  std::set<int64_t> ids_;
  std::vector<int64_t> in_order_;
  Reach kept_;
};

}  // namespace

Result<CleanResult> ExpireSnapshots(const Store& store, const ExpireOptions& options) {
  LIMNO_TRY(CheckRetention(options));
  Expiry expiry(options);
  LIMNO_TRY(CommitChange(store, [&](const Store& newest, NewFiles& /*unused*/) -> Result<Change> {
    Change change = LIMNO_TRY(expiry.Plan(newest));
    return options.dry_run ? Change{} : std::move(change);
  }));
  return expiry.Finish();
}

}  // namespace limno::iceberg
