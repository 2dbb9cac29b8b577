#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

Result<std::vector<Ref>> RefsOf(const Address& address);
Status CreateRef(const Address& address, const Ref& ref);
Status DropRef(const Address& address, const std::string& name, Ref::Kind kind);
Status FastForward(const Address& address, const std::string& branch);
Status Rollback(const Address& address, int64_t snapshot_id);

}  // namespace limno::paimon
