#pragma once

#include <span>
#include <string>
#include <vector>

#include "iceberg/metadata/table_metadata.h"
#include "model/predicate.h"

namespace limno::iceberg {

/// The fields of a spec's partition tuples, with the ids of its partition fields.
Result<Schema> PartitionFields(const TableMetadata& metadata, const PartitionSpec& spec);

/// Equal for equal partitions, and only for them. Within a spec, it sorts as their values do.
std::string PartitionKey(int32_t spec_id, std::span<const Value> values);

/// As Java spells directories: `day=2026-01-01/id_bucket=3`. Empty for a spec without fields.
std::string PartitionPath(const PartitionSpec& spec, Fields partition_fields, std::span<const Value> values);

/// A predicate on `PartitionFields` that keeps every partition in which `filter` may keep a row.
/// `filter` is bound to `schema`.
Predicate ProjectInclusive(const Predicate& filter, Fields schema, const PartitionSpec& spec, const Context& context);
/// One that keeps only partitions in which `filter` keeps every row.
Predicate ProjectStrict(const Predicate& filter, Fields schema, const PartitionSpec& spec, const Context& context);

}  // namespace limno::iceberg
