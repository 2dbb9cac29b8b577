#include "paimon/table.h"

#include <algorithm>

#include "paimon/buckets/buckets.h"
#include "paimon/changes/changes.h"
#include "paimon/life/alter.h"
#include "paimon/life/refs.h"
#include "paimon/life/upkeep.h"
#include "paimon/metadata/manifest_cache.h"
#include "paimon/read/scan.h"
#include "paimon/rewriter.h"
#include "paimon/wire/wire.h"
#include "paimon/write/change_rows.h"
#include "paimon/write/commit.h"
#include "paimon/write/writer.h"

namespace limno::paimon {
namespace {

class PaimonTable final : public TableFormat {
 public:
  explicit PaimonTable(Address address) : address_(std::move(address)) {}

  const std::string& location() const override { return address_.root; }
  const Context& context() const override { return address_.context; }

  Result<TableDefinition> Definition() const override { return LIMNO_TRY(Latest()).schema().definition(); }
  Result<TableInfo> Info() const override { return Inspect(LIMNO_TRY(Latest())); }

  Result<std::vector<SnapshotInfo>> History() const override {
    const Store store = LIMNO_TRY(Latest());
    std::vector<SnapshotInfo> history;
    for (const int64_t id : LIMNO_TRY(store.SnapshotIds())) {
      const Result<Snapshot> snapshot = store.SnapshotAt(id);
      if (!IsNotFound(snapshot)) history.push_back(LIMNO_TRY(snapshot).info());
    }
    return history;
  }

  Result<ScanPlan> Plan(const ScanOptions& options) const override {
    return PlanScan(LIMNO_TRY(Latest(options.branch.value_or(""))), options);
  }

  Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) const override {
    return paimon::AddSplits(splits, plan);
  }

  Result<std::unique_ptr<RowWriter>> NewWriter(const WriteOptions& options) const override {
    return paimon::NewWriter(LIMNO_TRY(Latest(options.branch)), options);
  }

  Result<CommitResult> Commit(const CommitMessages& messages, const CommitOptions& options) const override {
    return paimon::Commit(address_, messages, options);
  }

  Result<std::unique_ptr<Rewriter>> NewRewriter(std::optional<int64_t> snapshot_id) const override {
    return paimon::NewRewriter(LIMNO_TRY(LIMNO_TRY(Latest()).Travel({.snapshot = snapshot_id})));
  }

  Result<std::optional<int64_t>> RewriteManifests() const override {
    NewFiles none(address_.context);
    return CommitSnapshot(
        address_, {.kind = "COMPACT", .merges_manifests = true}, [](SnapshotFiles&) { return Status(); }, none);
  }

  Result<std::unique_ptr<Follower>> Follow(const FollowOptions& options) const override {
    return paimon::Follow(address_, options);
  }
  Result<std::string> SerializeSplit(const Split& split) const override { return paimon::SerializeSplit(split); }
  Result<std::shared_ptr<const Split>> ParseSplit(std::string_view bytes) const override {
    return paimon::ParseSplit(address_, bytes);
  }
  Result<std::string> SerializeMessages(const CommitMessages& messages) const override {
    return paimon::SerializeMessages(address_, messages);
  }
  Result<CommitMessages> ParseMessages(std::string_view bytes) const override {
    return paimon::ParseMessages(address_, bytes);
  }
  Result<std::unique_ptr<RowRouter>> NewRouter(int32_t writer_count) const override {
    return paimon::NewRouter(LIMNO_TRY(Latest()), writer_count);
  }
  Result<CommitResult> Rescale(int32_t buckets, const Expression& partitions) const override {
    return paimon::Rescale(address_, buckets, partitions);
  }
  Result<ChangeResult> ChangeRows(const Expression& filter, std::span<const Assignment> assignments) const override {
    return paimon::ChangeRows(address_, filter, assignments);
  }
  Status Alter(std::span<const TableChange> changes) const override { return paimon::Alter(address_, changes); }
  Result<std::vector<Ref>> Refs() const override { return RefsOf(address_); }
  Status CreateRef(const Ref& ref) const override { return paimon::CreateRef(address_, ref); }
  Status DropRef(const std::string& name, Ref::Kind kind) const override {
    return paimon::DropRef(address_, name, kind);
  }
  Status FastForward(const std::string& branch) const override { return paimon::FastForward(address_, branch); }
  Status Rollback(int64_t snapshot_id) const override { return paimon::Rollback(address_, snapshot_id); }
  Result<CleanResult> Expire(const ExpireOptions& options) const override { return paimon::Expire(address_, options); }
  Result<CleanResult> Clean(const CleanOptions& options) const override { return paimon::Clean(address_, options); }
  Status MoveTo(const std::string& location) const override { return MoveTable(address_, location); }
  Status Drop() const override { return DropTable(address_); }

 private:
  Result<Store> Latest(std::string_view branch = "") const {
    return Store::Open(branch.empty() ? address_ : LIMNO_TRY(address_.OnBranch(branch)));
  }

  Address address_;
};

}  // namespace

std::shared_ptr<TableFormat> TableAt(const std::string& root, const Context& context, const std::string& branch) {
  return std::make_shared<PaimonTable>(
      Address{root, context, branch == "main" ? "" : branch, std::make_shared<ManifestCache>()});
}

Result<bool> IsTable(const std::string& root, const Context& context) {
  const auto entries = LIMNO_TRY(context.file_system().List(root + "/schema"));
  return std::ranges::any_of(entries, [](const DirectoryEntry& entry) { return entry.name.starts_with("schema-"); });
}

}  // namespace limno::paimon
