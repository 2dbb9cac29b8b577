#pragma once

#include <string>
#include <vector>

#include "iceberg/metadata/store.h"

namespace limno::iceberg {

/// By name, with the main branch once it has a snapshot.
std::vector<Ref> RefsOf(const Store& store);

/// Each is one commit to the newest version of the table. See `Table`.
Status CreateRef(const Store& store, const Ref& ref);
Status DropRef(const Store& store, const std::string& name, Ref::Kind kind);
Status FastForward(const Store& store, const std::string& branch);
Status Rollback(const Store& store, int64_t snapshot_id);

}  // namespace limno::iceberg
