#pragma once

#include <vector>

#include "paimon/life/options.h"
#include "paimon/metadata/holds.h"

namespace limno::paimon {

/// Makes the tags that `tag.automatic-creation` asks for, up to the store's snapshot. Returns whether it made any.
Result<bool> MakeAutomaticTags(const Store& store, const LifeOptions& options);

/// The tags whose time is over, and the oldest automatic ones beyond `tag.num-retained-max`.
Result<std::vector<Tag>> ExpiredTags(const Store& store, const LifeOptions& options);

}  // namespace limno::paimon
