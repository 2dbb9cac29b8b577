#pragma once

#include "iceberg/read/live_files.h"
#include "table/rewriter.h"

namespace limno::iceberg {

/// In the summary of a snapshot that has a full rewrite.
inline constexpr std::string_view kFullKey = "limno.full-optimizing";

/// The `FileGroup::id` of a file's partition.
std::string GroupIdOf(const ContentFile& file);

/// Whether a full rewrite may move rows to the present partitioning. It may not where equality deletes are in use, as a
/// running writer's would no longer reach them.
bool MayRepartition(const Store& store, const LiveFiles& live);

Result<Predicate> OptimizingFilter(const Settings& settings, Fields fields);

/// Describes the snapshot's partitions that the table's optimizing filter keeps.
Result<Survey> SurveyFiles(const Store& store, const Snapshot* snapshot, const LiveFiles& live);

}  // namespace limno::iceberg
