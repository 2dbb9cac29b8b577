#pragma once

#include "paimon/write/message.h"

// Fits work that was prepared against an older snapshot onto the newest one.
namespace limno::paimon {

/// Adds an increment to `files`, so that its rows are the newest of their keys. Where other commits have made that
/// impossible as its files stand (they took its sequence numbers, or put its keys in other buckets), those files are
/// written again, `sequence_gap` ahead. Returns what was added, to be used if there is another attempt.
Result<std::vector<Increment>> Apply(Increment increment, SnapshotFiles& files, int64_t sequence_gap,
                                     NewFiles& new_files);

}  // namespace limno::paimon
