#pragma once

#include <span>

#include "file/shredding.h"
#include "paimon/metadata/table_schema.h"
#include "table/options.h"

namespace limno::paimon {

struct ShreddingOptions : Shredding {
  bool infer = false;
};

std::span<const OptionSpec<ShreddingOptions>> ShreddingSpecs();

/// Fails, naming the option, if one about variants is wrong.
Status CheckShredding(const TableSchema& schema);

/// What the table's options say about VARIANT columns in new files.
Result<std::shared_ptr<const Shredding>> ShreddingOf(const TableSchema& schema);

}  // namespace limno::paimon
