#pragma once

#include "paimon/metadata/snapshot_files.h"

namespace limno::paimon {

/// Writes entries into manifests of about the target size, keeping each partition's together and in order.
Result<std::vector<ManifestFile>> WriteManifests(const Store& store, Files entries, NewFiles& new_files);

/// A list that means the same as `manifests`. Once small ones have piled up, or with `all`, it has fewer.
Result<std::vector<ManifestFile>> MergeManifests(const Store& store, std::vector<ManifestFile> manifests, bool all,
                                                 NewFiles& new_files);

}  // namespace limno::paimon
