#include "iceberg/read/follow.h"

#include <algorithm>

#include "iceberg/read/scan.h"
#include "iceberg/read/time_travel.h"
#include "table/feed.h"

namespace limno::iceberg {
namespace {

constexpr int64_t kBeforeFirst = -1;

class BranchFeed final : public Feed {
 public:
  BranchFeed(Store store, std::optional<std::string> branch) : store_(std::move(store)), branch_(std::move(branch)) {}

  Result<std::optional<Step>> Existing(const ScanOptions& options) override {
    const Snapshot* head = LIMNO_TRY(Refresh());
    // All commits are still to come, and the first may be overwritten before the next look.
    if (head == nullptr) was_empty_ = true;
    if (was_empty_) return After(kBeforeFirst, options);
    return std::optional(Step{LIMNO_TRY(PlanRows(store_, head, options)), head->id});
  }

  Result<int64_t> End() override {
    const Snapshot* head = LIMNO_TRY(Refresh());
    return head == nullptr ? kBeforeFirst : head->id;
  }

  Result<std::optional<Step>> After(int64_t checkpoint, const ScanOptions& options) override {
    const Snapshot* head = LIMNO_TRY(Refresh());
    if (checkpoint == (head == nullptr ? kBeforeFirst : head->id)) return std::nullopt;
    const std::optional<int64_t> parent = checkpoint == kBeforeFirst ? std::nullopt : std::optional(checkpoint);
    const std::vector<const Snapshot*> history = store_.metadata().Ancestry(head);
    const auto next = std::ranges::find(history, parent, &Snapshot::parent_id);
    if (next == history.end()) {
      return Fail(ErrorKind::kNotFound, "the commit after the checkpoint {} of {} has expired or was rolled back",
                  checkpoint, store_.root());
    }
    return std::optional(Step{LIMNO_TRY(PlanCommits(store_, *next, parent, options)), (*next)->id});
  }

  Result<std::optional<int64_t>> Recall(const std::string& /*consumer*/) override { return NoConsumers(); }
  Status Record(const std::string& /*consumer*/, int64_t /*checkpoint*/) override { return NoConsumers(); }

 private:
  static Error NoConsumers() {
    return Unsupported("an Iceberg table keeps no consumers; store the follower's checkpoint yourself");
  }

  // Returns the branch's latest snapshot.
  Result<const Snapshot*> Refresh() {
    store_ = LIMNO_TRY(store_.Reopen());
    return SnapshotToRead(store_, {.branch = branch_});
  }

  Store store_;
  std::optional<std::string> branch_;
  bool was_empty_ = false;
};

}  // namespace

Result<std::unique_ptr<Follower>> Follow(const Store& store, const FollowOptions& options) {
  const ScanOptions scan = ScanOf(options);
  LIMNO_TRY(SnapshotToRead(store, scan));
  const ScanPlan empty = LIMNO_TRY(PlanRows(store, nullptr, scan));
  return NewFollower(std::make_unique<BranchFeed>(store, options.branch), options,
                     UnionOf(empty.table_schema, empty.hidden_columns));
}

}  // namespace limno::iceberg
