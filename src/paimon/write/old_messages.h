#pragma once

#include "paimon/write/message.h"

namespace limno::paimon {

/// Whether its files are old enough for a cleaner to have taken them for orphans.
Result<bool> MayHaveBeenCleaned(const Message& message, const Context& context);

/// Fails with a conflict if a file of its rows is gone.
Status CheckStillThere(const Message& message, const Store& store);

}  // namespace limno::paimon
