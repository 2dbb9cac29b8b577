#pragma once

#include "paimon/read/split.h"

namespace limno::paimon {

/// All of a partition's rows, as they will be once its postponed ones are placed. Reading it starts by sorting those.
std::shared_ptr<const Split> SplitWithPostponed(std::shared_ptr<const Place> place, const Partition& partition);

}  // namespace limno::paimon
