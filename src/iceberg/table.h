#pragma once

#include "iceberg/metadata/store.h"
#include "table/table_format.h"

namespace limno::iceberg {

/// Reads nothing, so it cannot fail.
std::shared_ptr<TableFormat> TableAt(TableAddress address);

}  // namespace limno::iceberg
