#include "iceberg/table.h"

#include <mutex>
#include <ranges>
#include <set>

#include "iceberg/alter.h"
#include "iceberg/create.h"
#include "iceberg/maintain/clean.h"
#include "iceberg/maintain/data_expiry.h"
#include "iceberg/maintain/expire.h"
#include "iceberg/maintain/reach.h"
#include "iceberg/maintain/rewriter.h"
#include "iceberg/metadata/partition.h"
#include "iceberg/read/changes.h"
#include "iceberg/read/follow.h"
#include "iceberg/read/scan.h"
#include "iceberg/read/split.h"
#include "iceberg/refs.h"
#include "iceberg/write/change_rows.h"
#include "iceberg/write/commit.h"
#include "iceberg/write/message.h"
#include "iceberg/write/router.h"
#include "iceberg/write/snapshot_builder.h"
#include "iceberg/write/summary.h"
#include "iceberg/write/writer.h"

namespace limno::iceberg {
namespace {

SnapshotInfo InfoOf(const Snapshot& snapshot) {
  const std::string_view operation = snapshot.operation();
  std::string kind = operation == "append" ? "APPEND" : (operation == "delete" ? "DELETE" : "OVERWRITE");
  if (operation == "replace" || IsOptimizing(snapshot)) kind = "COMPACT";
  return {snapshot.id, snapshot.time_millis, kind, SummaryCount(snapshot, "total-records").value_or(0)};
}

Result<TableInfo> Inspect(const Store& store) {
  TableInfo info;
  const Snapshot* head = store.Head();
  if (head == nullptr) return info;
  const LiveFiles live = LIMNO_TRY(LiveFiles::LoadAll(store, head));
  info.snapshot = InfoOf(*head);
  info.snapshot->stored_rows = 0;
  std::set<std::string> partitions;
  for (const Entry& entry : live.data) {
    partitions.insert(PartitionKey(entry->file.spec_id, entry->file.partition));
    info.snapshot->stored_rows += entry->file.rows;
    info.bytes += entry->file.bytes;
  }
  for (const Entry& entry : live.deletes) info.bytes += entry->file.content_bytes.value_or(entry->file.bytes);
  info.partitions = std::ssize(partitions);
  info.data_files = std::ssize(live.data);
  info.delete_files = std::ssize(live.deletes);
  return info;
}

class IcebergTable final : public TableFormat {
 public:
  explicit IcebergTable(TableAddress address) : address_(std::move(address)) {}

  const std::string& location() const override { return address_.path; }
  const Context& context() const override { return address_.context; }

  Result<TableDefinition> Definition() const override { return DefinitionOf(LIMNO_TRY(Latest())); }
  Result<TableInfo> Info() const override { return Inspect(LIMNO_TRY(Latest())); }

  Result<std::vector<SnapshotInfo>> History() const override {
    const Store store = LIMNO_TRY(Latest());
    const std::set<const Snapshot*> on_branch(std::from_range, store.metadata().Ancestry(store.Head()));
    std::vector<SnapshotInfo> history;
    for (const Snapshot& snapshot : store.metadata().snapshots) {
      if (address_.branch.empty() || on_branch.contains(&snapshot)) history.push_back(InfoOf(snapshot));
    }
    std::ranges::stable_sort(history, {}, &SnapshotInfo::time_millis);
    return history;
  }

  Result<ScanPlan> Plan(const ScanOptions& options) const override { return PlanScan(LIMNO_TRY(Latest()), options); }

  Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) const override {
    return iceberg::AddSplits(splits, plan);
  }

  Result<std::unique_ptr<RowWriter>> NewWriter(const WriteOptions& options) const override {
    return iceberg::NewWriter(LIMNO_TRY(Latest()), options);
  }

  Result<std::unique_ptr<Follower>> Follow(const FollowOptions& options) const override {
    return iceberg::Follow(LIMNO_TRY(Latest()), options);
  }
  Result<std::string> SerializeSplit(const Split& split) const override { return iceberg::SerializeSplit(split); }
  Result<std::shared_ptr<const Split>> ParseSplit(std::string_view bytes) const override {
    return iceberg::ParseSplit(LIMNO_TRY(Latest()), bytes);
  }
  Result<std::string> SerializeMessages(const CommitMessages& messages) const override {
    return iceberg::SerializeMessages(LIMNO_TRY(Latest()), messages);
  }
  Result<CommitMessages> ParseMessages(std::string_view bytes) const override {
    return iceberg::ParseMessages(LIMNO_TRY(Latest()), bytes);
  }
  Result<std::unique_ptr<RowRouter>> NewRouter(int32_t writer_count) const override {
    return iceberg::NewRouter(LIMNO_TRY(Latest()), writer_count);
  }
  Result<CommitResult> Rescale(int32_t, const Expression&) const override {
    return Invalid("an Iceberg table has no buckets to rescale; change its partitioning");
  }
  Status MoveTo(const std::string&) const override {
    return Unsupported("an Iceberg table records its location, so its directory cannot be renamed");
  }
  Status Drop() const override {
    if (!address_.branch.empty()) return Invalid("a table cannot be dropped through a branch; drop the branch itself");
    const Store store = LIMNO_TRY(Latest());
    LIMNO_TRY(NewCleaner(store));
    return RemoveTableDirectory(store.root(), "metadata", context());
  }

  Result<CommitResult> Commit(const CommitMessages& messages, const CommitOptions& options) const override {
    return iceberg::Commit(address_, messages, options);
  }

  Result<std::unique_ptr<Rewriter>> NewRewriter(std::optional<int64_t> snapshot_id) const override {
    return iceberg::NewRewriter(LIMNO_TRY(Latest()), snapshot_id);
  }

  Result<std::optional<int64_t>> RewriteManifests() const override {
    return iceberg::RewriteManifests(LIMNO_TRY(Latest()));
  }

  Result<ChangeResult> ChangeRows(const Expression& filter, std::span<const Assignment> assignments) const override {
    return iceberg::ChangeRows(address_, filter, assignments);
  }

  Status Alter(std::span<const TableChange> changes) const override {
    return iceberg::Alter(LIMNO_TRY(Latest()), changes);
  }
  Result<std::vector<Ref>> Refs() const override { return RefsOf(LIMNO_TRY(Latest())); }
  Status CreateRef(const Ref& ref) const override { return iceberg::CreateRef(LIMNO_TRY(Latest()), ref); }
  Status DropRef(const std::string& name, Ref::Kind kind) const override {
    return iceberg::DropRef(LIMNO_TRY(Latest()), name, kind);
  }
  Status FastForward(const std::string& branch) const override {
    return iceberg::FastForward(LIMNO_TRY(Latest()), branch);
  }
  Status Rollback(int64_t snapshot_id) const override { return iceberg::Rollback(LIMNO_TRY(Latest()), snapshot_id); }

  Result<CleanResult> Expire(const ExpireOptions& options) const override {
    // Snapshots go first, so that rows which expire now can still be brought back by a rollback.
    CleanResult result = LIMNO_TRY(ExpireSnapshots(LIMNO_TRY(Latest()), options));
    LIMNO_TRY(ExpireData(LIMNO_TRY(Latest()), options.dry_run, result));
    return result;
  }

  Result<CleanResult> Clean(const CleanOptions& options) const override {
    return CleanOrphans(LIMNO_TRY(Latest()), options);
  }

 private:
  Result<Store> Latest() const {
    std::unique_lock lock(mutex_);
    const std::optional<Store> known = known_;
    lock.unlock();
    Store store = LIMNO_TRY(known ? known->Reopen() : Store::Open(address_));
    LIMNO_TRY(CheckBranch(store, store.branch()));
    lock.lock();
    known_ = store;
    return store;
  }

  TableAddress address_;
  mutable std::mutex mutex_;
  /// Splits that are parsed against one version share it, and with it their delete files.
  mutable std::optional<Store> known_;
};

}  // namespace

std::shared_ptr<TableFormat> TableAt(TableAddress address) {
  return std::make_shared<IcebergTable>(std::move(address));
}

}  // namespace limno::iceberg
