#pragma once

#include <functional>
#include <optional>

#include "paimon/metadata/snapshot_files.h"

namespace limno::paimon {

struct CommitLabel {
  /// APPEND, COMPACT or OVERWRITE.
  std::string_view kind;
  CommitOptions stream;
  /// Merges all manifests, which is a change by itself.
  bool merges_manifests = false;
  /// Another engine's writer made the files, and may keep the state of their buckets in memory.
  bool foreign = false;
};

/// Marks the snapshots of writers that keep no such state.
inline constexpr std::string_view kWriterVersion = "limno";

/// Applies `change` to the newest snapshot and publishes the next one, again and again while it loses the race.
/// Returns its id, or nothing if nothing changed.
///
/// Afterwards `new_files` has let go of the files that the snapshot refers to, or of all if the outcome is unknown.
Result<std::optional<int64_t>> CommitSnapshot(const Address& address, const CommitLabel& label,
                                              const std::function<Status(SnapshotFiles&)>& change, NewFiles& new_files);

}  // namespace limno::paimon
