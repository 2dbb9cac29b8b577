#pragma once

#include <span>
#include <string>
#include <vector>

#include "paimon/life/options.h"
#include "paimon/life/reach.h"

namespace limno::paimon {

/// How long Paimon keeps snapshots unless the table says.
inline constexpr int64_t kUsualSnapshotMillis = 3'600'000;
/// For this long, a streaming job that has stopped may come back and look for its last commit.
inline constexpr int64_t kJobPatienceMillis = int64_t{7} * 24 * 3'600'000;

/// The latest `least` stay. Of the others, those go that are older than `millis` or not among the latest `most`.
struct Retention {
  int64_t least = 1;
  int64_t most = INT64_MAX;
  int64_t millis = INT64_MAX;
  /// The most that go at a time.
  int64_t limit = INT64_MAX;
};

/// What goes from one branch.
struct Expiry {
  Store store;
  LifeOptions options;
  std::vector<std::string> tags;
  std::vector<std::string> consumers;
  /// Each oldest first.
  std::vector<Holder> snapshots;
  std::vector<Holder> changelogs;
  /// Those of the snapshots that live on as changelogs.
  std::vector<Holder> new_changelogs;
  /// The oldest that stay.
  int64_t first_snapshot = 0;
  int64_t first_changelog = 0;
};

/// Adds the consumers, snapshots and changelogs that go.
Status FindExpired(Expiry& expiry, const Retention& retention);

/// Removes all that goes, and the files that nothing else needs. `store` is at the branch that was asked.
Result<CleanResult> RemoveExpired(const Store& store, std::span<const Expiry> expiries, bool dry_run);

}  // namespace limno::paimon
