#include "iceberg/maintain/clean.h"

#include <algorithm>

#include "iceberg/maintain/reach.h"
#include "iceberg/maintain/retention.h"
#include "iceberg/metadata/version_files.h"
#include "table/retention.h"

namespace limno::iceberg {
namespace {

Status SpareAll(const Store& store, Reach& reach, Cleaner& cleaner) {
  const TableMetadata& table = store.metadata();
  const auto spare = [&](const std::string& path) { return cleaner.Spare(path); };
  LIMNO_TRY(VisitFiles(store, LIMNO_TRY(reach.Extend(store, table.snapshots)), spare));
  for (const auto& file : table.statistics) LIMNO_TRY(spare(LIMNO_TRY(store.Resolve(file.path))));
  for (const auto& file : table.partition_statistics) LIMNO_TRY(spare(LIMNO_TRY(store.Resolve(file.path))));
  for (const auto& entry : table.metadata_log) LIMNO_TRY(spare(LIMNO_TRY(store.Resolve(entry.path))));
  LIMNO_TRY(spare(std::format("{}/metadata/{}", store.root(), kVersionHint)));
  return spare(store.metadata_file());
}

}  // namespace

Result<CleanResult> CleanOrphans(const Store& store, const CleanOptions& options) {
  LIMNO_TRY(CheckRetention(options));
  const Store before = LIMNO_TRY(store.Reopen());
  Cleaner cleaner = LIMNO_TRY(NewCleaner(before));
  const std::optional<int64_t> store_millis = LIMNO_TRY(StoreTime(store.root() + "/metadata", store.context()));
  if (!store_millis) return CleanResult{};
  int64_t cut_off = *store_millis - options.older_than_millis;

  for (const std::string& folder : {store.root() + "/data", store.root() + "/metadata", before.settings().data_path,
                                    before.settings().metadata_path}) {
    if (!folder.empty()) LIMNO_TRY(cleaner.ProposeAllIn(LIMNO_TRY(before.Resolve(folder))));
  }
  Reach reach;
  if (const Snapshot* head = before.metadata().Head()) {
    const auto spare = [&](const std::string& path) { return cleaner.SpareListed(path); };
    LIMNO_TRY(VisitFiles(before, LIMNO_TRY(reach.Extend(before, {head, 1})), spare));
  }
  LIMNO_TRY(SpareAll(before, reach, cleaner));

  // Commits since then may have taken files that are in the listing.
  const Store after = LIMNO_TRY(before.Reopen());
  LIMNO_TRY(NewCleaner(after));
  LIMNO_TRY(CheckSameTable(before, after.metadata_file()));
  LIMNO_TRY(SpareAll(after, reach, cleaner));
  for (const Snapshot* commit : LastStreamingCommits(after, *store_millis)) {
    cut_off = std::min(cut_off, commit->time_millis - kCheckpointMarginMillis);
  }

  const std::vector<std::string> unneeded = LIMNO_TRY(cleaner.Unneeded());
  for (const std::string& path : unneeded) {
    const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
    if (ParseVersionName(name) && !IsUncommitted(name)) LIMNO_TRY(CheckSameTable(after, path));
  }
  CleanResult result{.files = LIMNO_TRY(cleaner.WrittenBy(unneeded, cut_off))};
  if (!options.dry_run) LIMNO_TRY(cleaner.Remove(result.files));
  return result;
}

}  // namespace limno::iceberg
