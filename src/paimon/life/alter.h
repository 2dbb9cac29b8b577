#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

Status Alter(const Address& address, std::span<const TableChange> changes);

}  // namespace limno::paimon
