#pragma once

#include "iceberg/metadata/store.h"
#include "limno/follower.h"

namespace limno::iceberg {

/// A checkpoint is the id of the last snapshot that was planned, or -1 before the table's first.
Result<std::unique_ptr<Follower>> Follow(const Store& store, const FollowOptions& options);

}  // namespace limno::iceberg
