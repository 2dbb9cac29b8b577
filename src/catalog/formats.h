#pragma once

#include "table/table_format.h"

// Which format a resolved path has.
namespace limno {

Result<bool> IsTableAt(const std::string& path, const Context& context);
Result<std::shared_ptr<TableFormat>> OpenTableAt(const std::string& path, const OpenOptions& options,
                                                 const Context& context);
Result<std::shared_ptr<TableFormat>> CreateTableAt(const std::string& path, const TableDefinition& definition,
                                                   const Context& context);

}  // namespace limno
