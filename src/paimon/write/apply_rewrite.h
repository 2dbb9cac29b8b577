#pragma once

#include "paimon/write/message.h"

namespace limno::paimon {

/// Fits a rewrite of an older snapshot onto the newest one. Returns false and changes nothing if other commits have
/// made it wrong.
Result<bool> Apply(const Rewrite& rewrite, SnapshotFiles& files);

}  // namespace limno::paimon
