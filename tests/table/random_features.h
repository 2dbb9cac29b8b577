#pragma once

#include "table/random_table.h"

namespace limno {

/// Gives a Paimon table, whose columns and buckets are chosen, a merge engine, deletion vectors, a changelog, file
/// indexes and rarer kinds of bucket. Its rows never depend on when it is compacted.
void ChoosePaimonFeatures(RandomTable& table, const Scale& scale, Dice& dice);

}  // namespace limno
