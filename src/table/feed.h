#pragma once

#include <memory>
#include <optional>
#include <string>

#include "limno/follower.h"

namespace limno {

/// A table's commits, one after another. A checkpoint is a place between two of them, which the format numbers.
class Feed {
 public:
  struct Step {
    /// May have no splits.
    ScanPlan plan;
    /// The place after it.
    int64_t checkpoint = 0;
  };

  virtual ~Feed() = default;

  /// The rows of the latest snapshot, as inserts. Empty if there is none.
  virtual Result<std::optional<Step>> Existing(const ScanOptions& options) = 0;
  /// The place after the latest commit.
  virtual Result<int64_t> End() = 0;
  /// What the next commit did. Empty if there is none yet.
  virtual Result<std::optional<Step>> After(int64_t checkpoint, const ScanOptions& options) = 0;

  /// Where a consumer has got to. Empty for a new one.
  virtual Result<std::optional<int64_t>> Recall(const std::string& consumer) = 0;
  /// A format that keeps consumers has rising checkpoints.
  virtual Status Record(const std::string& consumer, int64_t checkpoint) = 0;
};

/// The scan that a follower's plans stand for.
ScanOptions ScanOf(const FollowOptions& options);

/// `fields` are those of that scan at present: a wrong column fails here, and not only once there is a commit.
Result<std::unique_ptr<Follower>> NewFollower(std::unique_ptr<Feed> feed, const FollowOptions& options,
                                              const Schema& fields);

}  // namespace limno
