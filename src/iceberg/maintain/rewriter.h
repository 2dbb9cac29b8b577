#pragma once

#include "iceberg/metadata/store.h"
#include "table/rewriter.h"

namespace limno::iceberg {

/// For the head of the store's branch, or an earlier snapshot of it.
Result<std::unique_ptr<Rewriter>> NewRewriter(const Store& store, std::optional<int64_t> snapshot_id);

/// See `TableFormat::RewriteManifests`.
Result<std::optional<int64_t>> RewriteManifests(const Store& store);

}  // namespace limno::iceberg
