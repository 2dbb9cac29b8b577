#pragma once

#include <span>
#include <string>
#include <vector>

#include "iceberg/metadata/table_metadata.h"

// Partition specs and sort orders, to and from the terms of `TableDefinition`.
namespace limno::iceberg {

/// The spec that follows those of `table`, with the id -1. Partition fields keep the ids and names that they had.
Result<PartitionSpec> ParsePartitioning(std::span<const std::string> texts, const TableSchema& schema,
                                        const TableMetadata& table, int format_version);
Result<SortOrder> ParseSorting(std::span<const std::string> terms, const TableSchema& schema);

std::vector<std::string> TermsOf(const PartitionSpec& spec, const TableSchema& schema);
std::vector<std::string> TermsOf(const SortOrder& order, const TableSchema& schema);

}  // namespace limno::iceberg
