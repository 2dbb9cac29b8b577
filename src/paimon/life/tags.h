#pragma once

#include <optional>
#include <string>

#include "paimon/life/options.h"
#include "paimon/life/reach.h"

namespace limno::paimon {

/// The snapshot of this id or, once it has expired, a tag of it.
Result<Holder> FindSnapshot(const Store& store, int64_t id);
/// The holder's file as a plain snapshot file. Fails if it is no longer that snapshot's.
Result<std::string> SnapshotFileOf(const Holder& holder);

/// Tags `source` in the branch of `store`. Returns false if the name is taken.
Result<bool> PutTag(const Store& store, const std::string& name, const Holder& source,
                    std::optional<int64_t> retained_millis);
/// Leaves the files that it needs.
Status RemoveTag(const Store& store, const std::string& name);
/// Also removes the files that nothing else needs.
Status DropTag(const Store& store, const std::string& name);

}  // namespace limno::paimon
