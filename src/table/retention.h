#pragma once

#include <algorithm>
#include <cstdint>

#include "base/try.h"
#include "limno/maintenance.h"

// What expiry and cleaning have in common in every format.
namespace limno {

/// A streaming job writes the files of its next checkpoint while the last one is being committed.
inline constexpr int64_t kCheckpointMarginMillis = int64_t{60} * 60 * 1000;

/// A time ahead of our clock is just now.
inline int64_t AgeAt(int64_t time_millis, int64_t now_millis) {
  return now_millis - std::clamp<int64_t>(time_millis, 0, std::max<int64_t>(now_millis, 0));
}

inline Status CheckRetention(const ExpireOptions& options) {
  if (options.keep_last.value_or(1) < 1) return Invalid("expiry must keep at least 1 snapshot");
  if (options.older_than_millis.value_or(0) < 0) return Invalid("the age for expiry cannot be negative");
  return {};
}

inline Status CheckRetention(const CleanOptions& options) {
  if (options.older_than_millis < 0) return Invalid("the age for cleaning cannot be negative: that is in the future");
  return {};
}

}  // namespace limno
