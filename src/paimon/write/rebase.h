#pragma once

#include "paimon/write/message.h"

// Fits work that was prepared against an older snapshot onto the newest one.
namespace limno::paimon {

/// Adds all of a commit's increments to `files`, so that the rows of each in turn are the newest of their keys. Where
/// other commits have made that impossible as its files stand (they took its sequence numbers, or put its keys in other
/// buckets), those files are written again, `sequence_gap` ahead. Keys that they put in other partitions are a
/// conflict.
///
/// Returns what was added, to be used if there is another attempt. Its changelog is the caller's to add.
Result<std::vector<Increment>> Apply(std::vector<Increment> increments, SnapshotFiles& files, int64_t sequence_gap,
                                     NewFiles& new_files);

}  // namespace limno::paimon
