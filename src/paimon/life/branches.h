#pragma once

#include <optional>
#include <string>

#include "paimon/metadata/store.h"

namespace limno::paimon {

/// Java's expiry looks only at its own branch. A tag in both keeps each from removing the files that they share.
std::string BaseTagOf(const std::string& branch);

/// Starts a branch at a snapshot of the store's branch: by default the latest, and none for the id 0.
Status CreateBranch(const Store& store, const std::string& name, std::optional<int64_t> snapshot_id);
Status DropBranch(const Store& store, const std::string& name);
/// Removes the directory of a branch, or the main branch's files of the same kinds but for its schemas. After each
/// step, what is left can be read.
Status RemoveBranchFiles(const Address& address);

}  // namespace limno::paimon
