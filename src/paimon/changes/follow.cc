#include <utility>

#include "base/try.h"
#include "paimon/changes/changes.h"
#include "paimon/changes/planner.h"
#include "paimon/life/sweep.h"
#include "paimon/metadata/holds.h"
#include "table/feed.h"

namespace limno::paimon {
namespace {

// Rows below this level have yet to appear in the changelog.
int64_t LowestAnnouncedLevel(const TableSchema& schema) {
  if (!schema.keyed()) return 0;
  if (schema.options.changelog_producer == ChangelogProducer::kLookup) return 1;
  return schema.options.changelog_producer == ChangelogProducer::kFullCompaction ? schema.options.levels - 1 : 0;
}

// A checkpoint is the id of the next snapshot, as in Java.
class SnapshotFeed final : public Feed {
 public:
  explicit SnapshotFeed(Store store) : store_(std::move(store)) {}

  Result<std::optional<Step>> Existing(const ScanOptions& options) override {
    LIMNO_TRY(Reopen());
    if (store_.snapshot() == nullptr) return std::nullopt;
    const Snapshot& latest = *store_.snapshot();
    return StepOf(latest, options, [&](ChangePlanner& planner) {
      return planner.AddExisting(latest, LowestAnnouncedLevel(store_.schema()));
    });
  }

  Result<int64_t> End() override {
    if (store_.snapshot() != nullptr) last_ = *store_.snapshot();
    return LatestId() + 1;
  }

  Result<std::optional<Step>> After(int64_t next, const ScanOptions& options) override {
    if (next > LatestId()) LIMNO_TRY(Reopen());
    const std::optional<Snapshot> commit = next > LatestId() ? std::nullopt : LIMNO_TRY(FindCommit(store_, next));
    LIMNO_TRY(CheckHistory(next));
    if (next > LatestId()) return std::nullopt;
    if (!commit) {
      Error gap = Gap(store_, next);
      gap.message += "; a consumer id keeps snapshots until they have been read";
      return gap;
    }
    return StepOf(*commit, options, [&](ChangePlanner& planner) -> Status {
      const ChangeOptions settings = LIMNO_TRY(ChangeOptionsOf(store_.schema()));
      if (commit->kind == "OVERWRITE") {
        if (store_.schema().keyed() && settings.follow_overwrites) return planner.AddOverwrite(*commit);
        if (!store_.schema().keyed() && settings.follow_append_overwrites) return planner.AddDelta(*commit);
      }
      return planner.AddCommit(*commit, IncrementalMode::kAuto);
    });
  }

  Result<std::optional<int64_t>> Recall(const std::string& consumer) override {
    const std::optional<Consumer> known = LIMNO_TRY(ReadConsumer(store_.address(), consumer));
    if (!known || LIMNO_TRY(ChangeOptionsOf(store_.schema())).ignore_progress) return std::nullopt;
    return known->next_snapshot;
  }

  Status Record(const std::string& consumer, int64_t next) override {
    if (next < 1) return NotACheckpoint(next);
    return ReplaceWithoutChecksum(NamedPath(store_.address(), "consumer", consumer),
                                  std::format("{{\n  \"nextSnapshot\" : {}\n}}", next), store_.context());
  }

 private:
  static Error NotACheckpoint(int64_t next) { return Invalid("{} is not a checkpoint of a Paimon table", next); }

  int64_t LatestId() const { return store_.snapshot() == nullptr ? 0 : store_.snapshot()->id; }

  Status Reopen() {
    store_ = LIMNO_TRY(Store::Open(store_.address()));
    return {};
  }

  // A rollback gives its ids to other commits.
  Status CheckHistory(int64_t next) const {
    if (next < 1) return NotACheckpoint(next);
    bool undone = next - 1 > LatestId();
    if (last_ && !undone) {
      const std::optional<Snapshot> now = LIMNO_TRY(FindCommit(store_, last_->id));
      undone = now && now->delta_list != last_->delta_list;
    }
    if (!undone) return {};
    return Fail(ErrorKind::kNotFound,
                "{} no longer has the snapshot {} that was read last: it was rolled back or created anew",
                store_.root(), next - 1);
  }

  Result<std::optional<Step>> StepOf(const Snapshot& snapshot, const ScanOptions& options,
                                     const std::function<Status(ChangePlanner&)>& add) {
    ScanPlan plan = LIMNO_TRY(EmptyChangePlan(store_.At(snapshot), options));
    ChangePlanner planner(store_, LIMNO_TRY(Bind(options.filter, plan.table_schema)));
    LIMNO_TRY(add(planner));
    plan.splits = planner.Finish();
    last_ = snapshot;
    return Step{std::move(plan), snapshot.id + 1};
  }

  Store store_;
  std::optional<Snapshot> last_;
};

}  // namespace

Result<std::unique_ptr<Follower>> Follow(const Address& address, const FollowOptions& options) {
  Store store = LIMNO_TRY(Store::Open(options.branch ? LIMNO_TRY(address.OnBranch(*options.branch)) : address));
  const ScanPlan plan = LIMNO_TRY(EmptyChangePlan(store, ScanOf(options)));
  return NewFollower(std::make_unique<SnapshotFeed>(std::move(store)), options, plan.table_schema);
}

}  // namespace limno::paimon
