#include "table/feed.h"

#include <utility>

#include "base/try.h"
#include "model/predicate.h"

namespace limno {
namespace {

class FeedFollower final : public Follower {
 public:
  FeedFollower(std::unique_ptr<Feed> feed, const FollowOptions& options, std::optional<int64_t> checkpoint)
      : feed_(std::move(feed)), scan_(ScanOf(options)), consumer_(options.consumer), checkpoint_(checkpoint) {}

  Result<std::optional<ScanPlan>> Next() override {
    return Catching(ErrorKind::kCorrupt, [this]() -> Result<std::optional<ScanPlan>> {
      while (true) {
        std::optional<Feed::Step> step =
            LIMNO_TRY(checkpoint_ ? feed_->After(*checkpoint_, scan_) : feed_->Existing(scan_));
        if (!step) return std::nullopt;
        checkpoint_ = step->checkpoint;
        if (!step->plan.splits.empty()) return std::move(step->plan);
      }
    });
  }

  std::optional<int64_t> checkpoint() const override { return checkpoint_; }

  Status Acknowledge(int64_t checkpoint) override {
    if (consumer_.empty()) return {};
    if (!checkpoint_ || checkpoint > *checkpoint_) {
      return Invalid("the consumer \"{}\" has not reached the checkpoint {}", consumer_, checkpoint);
    }
    return feed_->Record(consumer_, checkpoint);
  }

 private:
  std::unique_ptr<Feed> feed_;
  ScanOptions scan_;
  std::string consumer_;
  std::optional<int64_t> checkpoint_;
};

}  // namespace

ScanOptions ScanOf(const FollowOptions& options) {
  return {
      .columns = options.columns, .filter = options.filter, .branch = options.branch, .changes = true, .ordered = true};
}

Result<std::unique_ptr<Follower>> NewFollower(std::unique_ptr<Feed> feed, const FollowOptions& options,
                                              const Schema& fields) {
  for (const std::string& name : options.columns) LIMNO_TRY(ResolveColumn(fields, name));
  LIMNO_TRY(Bind(options.filter, fields));
  std::optional<int64_t> checkpoint;
  if (!options.consumer.empty()) checkpoint = LIMNO_TRY(feed->Recall(options.consumer));
  if (options.checkpoint) checkpoint = options.checkpoint;
  if (!checkpoint && !options.existing_rows) checkpoint = LIMNO_TRY(feed->End());
  return std::make_unique<FeedFollower>(std::move(feed), options, checkpoint);
}

}  // namespace limno
