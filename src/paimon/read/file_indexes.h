#pragma once

#include <memory>

#include "paimon/metadata/manifest.h"
#include "table/read_plan.h"

// Pruning by file indexes. Filters are bound to the store's schema.
namespace limno::paimon {

/// Whether the indexes in a file's manifest entry show that `filter` keeps none of its rows.
Result<bool> RuledOutByIndex(const Store& store, const Predicate& filter, const DataFile& file);

/// Makes the segment pass over rows that its file's indexes rule out. They are consulted when the segment is opened.
Status PickByIndex(const Store& store, const Predicate& filter, const DataFile& file, Segment& segment);

}  // namespace limno::paimon
