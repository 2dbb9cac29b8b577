#pragma once

#include <functional>
#include <optional>
#include <string>

#include "limno/context.h"

namespace limno {

enum class Attempt { kCommitted, kLostRace };

/// A numbered metadata file whose creation is a commit.
struct VersionFile {
  std::string directory;
  std::string name;
  /// No other commit has the same.
  std::string contents;
  /// Whether a file in the directory is one that another engine is about to rename to `name`.
  std::function<bool(std::string_view file)> is_rival;
  /// Whether the version before this one is still the one that it was made from.
  std::function<Result<bool>()> base_unchanged;
};

/// Creates the file unless another commit gets there first. Any error but `kCommitUnknown` means that it did not.
///
/// Java checks that the name is free and then renames over it, which would replace a file created in between. So this
/// yields to Java's temporary files, and counts as committed only if its own bytes are there once those are gone.
Result<Attempt> Publish(const VersionFile& version, const Context& context);

struct RetryPolicy {
  int64_t max_retries = 0;
  int64_t min_wait_millis = 0;
  int64_t max_wait_millis = 0;
};

/// Calls `attempt` until it does not lose its race, with random waits that grow.
Status RetryRaces(const RetryPolicy& policy, const std::function<Result<Attempt>()>& attempt, const Context& context);

}  // namespace limno
