#pragma once

#include <functional>
#include <optional>

#include "paimon/metadata/snapshot_files.h"

namespace limno::paimon {

/// Applies `change` to the newest snapshot and publishes the next one, again and again while it loses the race.
/// Returns its id, or nothing if nothing changed.
///
/// Afterwards `new_files` has let go of the files that the snapshot refers to, or of all if the outcome is unknown.
Result<std::optional<int64_t>> CommitSnapshot(const std::string& root, std::string_view kind,
                                              const std::function<Status(SnapshotFiles&)>& change, NewFiles& new_files,
                                              const Context& context);

}  // namespace limno::paimon
