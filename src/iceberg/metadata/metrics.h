#pragma once

#include "iceberg/metadata/manifest.h"
#include "model/predicate.h"

namespace limno::iceberg {

std::string EncodeBound(const Value& value, const DataType& type);
/// Also takes the bound of a narrower type that was promoted to `type`. Null if it cannot be decoded.
Value DecodeBound(std::string_view bytes, const DataType& type);

/// The metrics of a file of `fields` that was just written. Fields that `modes` lacks get none.
std::vector<ColumnMetrics> MetricsOf(const WrittenFile& written, int64_t rows, Fields fields,
                                     const std::map<int32_t, MetricsMode>& modes);

/// What the file's metrics say of a field.
ColumnStats StatsOf(const ContentFile& file, const Field& field);

/// Of the entries' partitions. Nothing if readers would not agree on what it means.
std::optional<std::vector<PartitionSummary>> SummarizePartitions(std::span<const Entry> entries,
                                                                 Fields partition_fields);

/// Whether a predicate on `partition_fields` may keep a partition of the manifest.
bool MayMatch(const Predicate& filter, Fields partition_fields, const ManifestFile& manifest);

}  // namespace limno::iceberg
