#include "paimon/table.h"

#include <algorithm>

#include "paimon/read/scan.h"
#include "paimon/rewriter.h"
#include "paimon/write/commit.h"
#include "paimon/write/writer.h"

namespace limno::paimon {
namespace {

class PaimonTable final : public TableFormat {
 public:
  PaimonTable(std::string root, Context context) : root_(std::move(root)), context_(std::move(context)) {}

  const std::string& location() const override { return root_; }
  const Context& context() const override { return context_; }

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

  Result<ScanPlan> Plan(const ScanOptions& options) const override { return PlanScan(LIMNO_TRY(Latest()), options); }

  Status AddSplits(std::span<const std::shared_ptr<const Split>> splits, ReadPlan& plan) const override {
    return paimon::AddSplits(splits, plan);
  }

  Result<std::unique_ptr<RowWriter>> NewWriter(const WriteOptions& options) const override {
    if (!options.branch.empty()) return Lacks("write to a branch of");
    return paimon::NewWriter(LIMNO_TRY(Latest()), options.overwrite);
  }

  Result<CommitResult> Commit(const CommitMessages& messages) const override {
    return paimon::Commit(root_, messages, context_);
  }

  Result<std::unique_ptr<Rewriter>> NewRewriter(std::optional<int64_t> snapshot_id) const override {
    return paimon::NewRewriter(LIMNO_TRY(LIMNO_TRY(Latest()).Travel({.snapshot = snapshot_id})));
  }

  Result<std::optional<int64_t>> RewriteManifests() const override { return Lacks("rewrite the manifests of"); }
  Result<ChangeResult> ChangeRows(const Expression&, std::span<const Assignment>) const override {
    return Lacks("delete or update by filter in");
  }
  Status Alter(std::span<const TableChange>) const override { return Lacks("alter"); }
  Result<std::vector<Ref>> Refs() const override { return Lacks("list the tags and branches of"); }
  Status CreateRef(const Ref&) const override { return Lacks("create tags or branches in"); }
  Status DropRef(const std::string&, Ref::Kind) const override { return Lacks("drop tags or branches of"); }
  Status FastForward(const std::string&) const override { return Lacks("fast-forward"); }
  Status Rollback(int64_t) const override { return Lacks("roll back"); }
  Result<CleanResult> Expire(const ExpireOptions&) const override { return Lacks("expire the snapshots of"); }
  Result<CleanResult> Clean(const CleanOptions&) const override { return Lacks("clean"); }

 private:
  static Error Lacks(std::string_view action) { return Unsupported("Limno cannot {} a Paimon table", action); }

  Result<Store> Latest() const { return Store::Open(root_, context_); }

  std::string root_;
  Context context_;
};

}  // namespace

std::shared_ptr<TableFormat> TableAt(const std::string& root, const Context& context) {
  return std::make_shared<PaimonTable>(root, context);
}

Result<bool> IsTable(const std::string& root, const Context& context) {
  const auto entries = LIMNO_TRY(context.file_system().List(root + "/schema"));
  return std::ranges::any_of(entries, [](const DirectoryEntry& entry) { return entry.name.starts_with("schema-"); });
}

}  // namespace limno::paimon
