#include <algorithm>
#include <map>

#include "base/try.h"
#include "paimon/life/expire.h"
#include "paimon/life/sweep.h"
#include "paimon/life/upkeep.h"
#include "paimon/metadata/holds.h"
#include "paimon/metadata/paths.h"
#include "table/retention.h"

namespace limno::paimon {
namespace {

Status ProposeBuckets(const Store& store, const std::string& directory, size_t depth, Cleaner& cleaner) {
  LIMNO_TRY(store.context().CheckCancelled());
  for (const DirectoryEntry& entry : LIMNO_TRY(store.context().file_system().List(directory))) {
    if (!entry.is_directory) continue;
    const std::string path = directory + "/" + entry.name;
    if (depth > 0 && entry.name.contains('=')) LIMNO_TRY(ProposeBuckets(store, path, depth - 1, cleaner));
    if (depth == 0 && entry.name.starts_with("bucket-")) LIMNO_TRY(cleaner.ProposeAllIn(path));
  }
  return {};
}

Status ProposeFiles(const Store& store, Cleaner& cleaner) {
  for (const char* folder : {"/manifest", "/index", "/statistics"})
    LIMNO_TRY(cleaner.ProposeAllIn(store.root() + folder));
  const size_t depth = store.schema().partition.size();
  LIMNO_TRY(ProposeBuckets(store, LIMNO_TRY(PartitionDirectory(store, {})), depth, cleaner));
  // What interrupted writes of ours and of Java's leave behind.
  for (const char* folder : {"/schema/", "/snapshot/", "/changelog/", "/tag/", "/consumer/"}) {
    for (const DirectoryEntry& entry : LIMNO_TRY(store.context().file_system().List(store.root() + folder))) {
      const bool is_temporary =
          entry.name.starts_with(".staged-") || (entry.name.starts_with('.') && entry.name.ends_with(".tmp"));
      if (is_temporary && !entry.is_directory) LIMNO_TRY(cleaner.Propose(store.root() + folder + entry.name));
    }
  }
  return {};
}

// Since the earliest of these times, a job that may come back can have written files for a commit.
Result<int64_t> EarliestLastStreamingCommit(const Store& store, int64_t now_millis) {
  std::map<std::string, int64_t> last;
  for (const Holder& holder : LIMNO_TRY(ReadHolders(store))) {
    const Snapshot& snapshot = holder.snapshot();
    if (snapshot.commit_identifier == INT64_MAX || snapshot.time_millis <= now_millis - kJobPatienceMillis) continue;
    last[snapshot.commit_user] = std::max(last[snapshot.commit_user], snapshot.time_millis);
  }
  int64_t earliest = INT64_MAX;
  for (const auto& [user, time] : last) earliest = std::min(earliest, time);
  return earliest;
}

}  // namespace

Result<CleanResult> Clean(const Address& address, const CleanOptions& options) {
  LIMNO_TRY(CheckRetention(options));
  const Store store = LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(""))));
  Cleaner cleaner = LIMNO_TRY(NewCleaner(store));
  const std::optional<int64_t> now = LIMNO_TRY(StoreTime(store.root() + "/schema", store.context()));
  if (!now) return CleanResult{};
  LIMNO_TRY(ProposeFiles(store, cleaner));

  Reach reach;
  if (store.snapshot() != nullptr) {
    // A branch that has been moved forward to, or rolled back to a tag, may lack the changelog of its snapshot.
    Snapshot rows = *store.snapshot();
    rows.changelog_list.reset();
    LIMNO_TRY(Reach().Add({"", store.At(rows)}, [&](const std::string& path) { return cleaner.SpareListed(path); }));
  }
  // The second pass finds what moved between branches, or from a tag to a snapshot, during the first.
  for (int pass = 0; pass < 2; ++pass) LIMNO_TRY(reach.AddTable(store));
  cleaner.SpareNamed(reach.names());

  int64_t cut_off = *now - options.older_than_millis;
  std::vector<std::string> branches = LIMNO_TRY(ListBranches(address));
  branches.emplace_back("main");
  for (const std::string& name : branches) {
    const Store branch = LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(name))));
    cut_off = std::min(cut_off, LIMNO_TRY(EarliestLastStreamingCommit(branch, *now)) - kCheckpointMarginMillis);
  }
  std::vector<std::string> unneeded = LIMNO_TRY(cleaner.Unneeded());
  // Only the sidecars of data files refer to these.
  std::erase_if(unneeded, [](const std::string& path) { return path.ends_with(".managed.blob"); });
  CleanResult result{.files = LIMNO_TRY(cleaner.WrittenBy(unneeded, cut_off))};
  if (!options.dry_run) LIMNO_TRY(cleaner.Remove(result.files));
  return result;
}

}  // namespace limno::paimon
