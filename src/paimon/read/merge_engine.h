#pragma once

#include <memory>
#include <span>

#include "merge/fold.h"
#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// The options of merge engines that name no column.
struct EngineOptions {
  std::optional<Function> default_function;
  bool aggregation_removes = false;
  bool partial_update_removes = false;
  std::string removing_sequences;
};

std::span<const OptionSpec<EngineOptions>> EngineSpecs();
/// The options `fields.<column>.<key>`. Beside them is `fields.<column>,<column>.sequence-group`.
std::span<const OptionSpec<Aggregate>> AggregateSpecs();

/// How the table's rows combine. Null if the newest wins.
Result<std::shared_ptr<const Fold>> FoldOf(const TableSchema& schema);

/// For a new or altered table: what `FoldOf` checks, and more.
Status CheckMergeEngine(const TableSchema& schema);

}  // namespace limno::paimon
