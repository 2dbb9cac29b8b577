#pragma once

#include "paimon/metadata/store.h"

// Moving a branch's latest snapshot other than by a commit. Neither move is one step, but each step leaves a state that
// the table or the other branch has had, and an interrupted move can be repeated.
namespace limno::paimon {

/// Gives the branch of `store` the commits of `branch`.
Status MoveForward(const Store& store, const Store& branch);
/// Removes the later snapshots with their tags and changelogs. Their files are left for cleaning.
Status MoveBack(const Store& store, int64_t snapshot_id);

}  // namespace limno::paimon
