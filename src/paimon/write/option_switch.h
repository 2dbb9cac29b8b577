#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

/// Fails if the table's files would come to other rows under the options of `next`, until it is compacted fully.
Status CheckFilesKeepMeaning(const Store& store, const TableSchema& next);

}  // namespace limno::paimon
