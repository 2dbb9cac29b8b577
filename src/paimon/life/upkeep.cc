#include "paimon/life/upkeep.h"

#include <algorithm>

#include "base/try.h"
#include "paimon/life/automatic_tags.h"
#include "paimon/life/branches.h"
#include "paimon/life/expire.h"
#include "paimon/life/partition_expiry.h"
#include "paimon/life/sweep.h"
#include "table/definition.h"
#include "table/retention.h"

namespace limno::paimon {
namespace {

Status FindExpiredTags(Expiry& expiry) {
  for (const Tag& tag : LIMNO_TRY(ExpiredTags(expiry.store, expiry.options))) expiry.tags.push_back(tag.name);
  return {};
}

// Expiry reads all that stays. So that its cost for a commit does not grow with their number, commits take turns.
bool HasTurn(const Store& store, int64_t staying, const LifeOptions& options) {
  const int64_t round = std::clamp<int64_t>(staying / 10, 1, std::max<int64_t>(options.expire_limit / 2, 1));
  // A commit may have made two snapshots.
  return store.snapshot()->id % round < 2;
}

bool AsksForExpiry(const LifeOptions& options) {
  return options.max_snapshots || options.snapshot_millis || options.max_changelogs || options.changelog_millis ||
         options.consumer_millis;
}

Status ExpireAfterCommit(const Store& store, const LifeOptions& options, bool made_tags) {
  Expiry expiry{store, options};
  const auto tag_count = [&]() -> Result<int64_t> { return std::ssize(LIMNO_TRY(ListNamed(store.address(), "tag"))); };
  if (made_tags || (options.tag_millis && HasTurn(store, LIMNO_TRY(tag_count()), options))) {
    LIMNO_TRY(FindExpiredTags(expiry));
  }
  if (AsksForExpiry(options) && HasTurn(store, store.snapshot()->id - store.Hint("EARLIEST").value_or(1), options)) {
    LIMNO_TRY(FindExpired(expiry, {options.min_snapshots, options.max_snapshots.value_or(INT64_MAX),
                                   options.snapshot_millis.value_or(INT64_MAX), options.expire_limit}));
  }
  LIMNO_TRY(RemoveExpired(store, {&expiry, 1}, false));
  return {};
}

Result<std::vector<Store>> OpenBranches(const Address& address) {
  std::vector<Store> stores{LIMNO_TRY(Store::Open(address))};
  if (!address.branch.empty()) return stores;
  for (const std::string& name : LIMNO_TRY(ListBranches(address))) {
    stores.push_back(LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(name)))));
  }
  return stores;
}

bool HasIcebergView(const TableSchema& schema) {
  const auto storage = schema.raw_options.find("metadata.iceberg.storage");
  return storage != schema.raw_options.end() && Lower(Trim(storage->second)) != "disabled";
}

// Fails if another table has the same directory.
Status CheckAlone(const Store& store) {
  if (!store.address().branch.empty()) return Invalid("a branch is not a table of its own");
  if (HasIcebergView(store.schema()) || !LIMNO_TRY(HasIcebergMetadata(store.root(), store.context()))) return {};
  return Unsupported("{} has the metadata of an Iceberg table too", store.root());
}

}  // namespace

Result<CleanResult> Expire(const Address& address, const ExpireOptions& options) {
  LIMNO_TRY(CheckRetention(options));
  std::vector<Expiry> expiries;
  const std::vector<Store> stores = LIMNO_TRY(OpenBranches(address));
  LIMNO_TRY(NewCleaner(stores.front()));
  for (const Store& store : stores) {
    Expiry& expiry = expiries.emplace_back(store, LIMNO_TRY(LifeOptionsOf(store.schema())));
    const LifeOptions& table = expiry.options;
    // The commits of a write-only table have left these to be made, and their snapshots may be about to go.
    if (!options.dry_run) LIMNO_TRY(MakeAutomaticTags(store, table));
    LIMNO_TRY(FindExpiredTags(expiry));
    LIMNO_TRY(FindExpired(expiry,
                          {options.keep_last.value_or(table.min_snapshots),
                           options.older_than_millis ? INT64_MAX : table.max_snapshots.value_or(INT64_MAX),
                           options.older_than_millis.value_or(table.snapshot_millis.value_or(kUsualSnapshotMillis))}));
  }
  // Snapshots go first, so that partitions which expire now can still be brought back by a rollback.
  const Expiry& asked = expiries.front();
  CleanResult result = LIMNO_TRY(RemoveExpired(asked.store, expiries, options.dry_run));
  LIMNO_TRY(ExpirePartitions(asked.store, asked.options, options.dry_run, result));
  return result;
}

Status AfterCommit(const Address& address, const TableSchema& schema) {
  if (schema.options.write_only) return {};
  const auto asks = [](const LifeOptions& options) {
    return options.tag_creation != TagCreation::kNone || options.tag_millis || options.partition_millis ||
           AsksForExpiry(options);
  };
  if (!asks(LIMNO_TRY(LifeOptionsOf(schema)))) return {};
  const Store store = LIMNO_TRY(Store::Open(address));
  if (store.snapshot() == nullptr || store.schema().options.write_only) return {};
  const LifeOptions options = LIMNO_TRY(LifeOptionsOf(store.schema()));
  const bool made_tags = LIMNO_TRY(MakeAutomaticTags(store, options));
  if (!options.may_remove_files) return {};
  CleanResult dropped;
  if (LIMNO_TRY(IsTimeForPartitions(store, options))) LIMNO_TRY(ExpirePartitions(store, options, false, dropped));
  return ExpireAfterCommit(dropped.partitions.empty() ? store : LIMNO_TRY(Store::Open(address)), options, made_tags);
}

Status MoveTable(const Address& address, const std::string& location) {
  const Store store = LIMNO_TRY(Store::Open(address));
  FileSystem& file_system = store.context().file_system();
  LIMNO_TRY(CheckAlone(store));
  if (HasIcebergView(store.schema())) return Unsupported("the table's Iceberg metadata records its location");
  const std::string root = LIMNO_TRY(file_system.RealPath(store.root())) + "/";
  for (const Store& branch : LIMNO_TRY(OpenBranches(address))) {
    for (const std::string& folder : LIMNO_TRY(DeclaredFolders(branch))) {
      if (!(LIMNO_TRY(file_system.RealPath(folder)) + "/").starts_with(root)) continue;
      return Unsupported("the table records the full paths of its files in {}, which would move with it", folder);
    }
  }
  LIMNO_TRY(CheckVacant(location, store.context()));
  return file_system.MoveDirectory(store.root(), location);
}

Status DropTable(const Address& address) {
  const Context& context = address.context;
  const std::vector<Store> branches = LIMNO_TRY(OpenBranches(address));
  const Store& store = branches.front();
  LIMNO_TRY(CheckAlone(store));
  LIMNO_TRY(CheckNoLink(store.root(), context));
  std::vector<std::string> declared;
  for (const Store& branch : branches) {
    LIMNO_TRY(CheckUnshared(branch));
    declared.append_range(LIMNO_TRY(DeclaredFolders(branch)));
  }
  // Other tables may use the external folders too, so only the files that this one names go from there.
  Cleaner cleaner = LIMNO_TRY(Cleaner::For(store.root(), declared, context));
  const Reach::Visit propose = [&](const std::string& path) { return cleaner.Propose(path); };
  Reach reach;
  for (const Store& branch : declared.empty() ? std::span<const Store>() : branches) {
    for (const Holder& holder : LIMNO_TRY(ReadHolders(branch))) LIMNO_TRY(reach.AddRemains(holder, propose));
  }
  const std::vector<std::string> files = LIMNO_TRY(cleaner.Unneeded());
  for (const std::string& name : LIMNO_TRY(ListNamed(address, "branch"))) {
    LIMNO_TRY(RemoveBranchFiles(LIMNO_TRY(address.OnBranch(name))));
  }
  LIMNO_TRY(RemoveBranchFiles(address));
  LIMNO_TRY(cleaner.Remove(files));
  return RemoveTableDirectory(store.root(), "schema", context);
}

}  // namespace limno::paimon
