#pragma once

#include "iceberg/metadata/manifest.h"

namespace limno::iceberg {

/// A snapshot's counts of what it added and removed, and its totals where its parent has them. `parent` may be null.
Properties Summarize(const Entries& added, const Entries& removed, const Snapshot* parent);

/// One of those numbers.
std::optional<int64_t> SummaryCount(const Snapshot& snapshot, const std::string& key);

}  // namespace limno::iceberg
