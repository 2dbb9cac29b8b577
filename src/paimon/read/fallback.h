#pragma once

#include <optional>

#include "paimon/metadata/store.h"

namespace limno::paimon {

/// The branch from which a scan takes the partitions that its own lacks, if there is one and it has a snapshot.
/// `scanned` is where `options` lead from `latest`, and the result is at the same time or tag.
Result<std::optional<Store>> FallbackOf(const Store& latest, const Store& scanned, const ScanOptions& options);

}  // namespace limno::paimon
