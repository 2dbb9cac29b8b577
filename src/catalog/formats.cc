#include "catalog/formats.h"

#include "base/text.h"
#include "iceberg/create.h"
#include "iceberg/table.h"
#include "paimon/create.h"
#include "paimon/table.h"

namespace limno {

Result<bool> IsTableAt(const std::string& path, const Context& context) {
  return LIMNO_TRY(paimon::IsTable(path, context)) || LIMNO_TRY(iceberg::IsTable(path, context));
}

Result<std::shared_ptr<TableFormat>> OpenTableAt(const std::string& path, const OpenOptions& options,
                                                 const Context& context) {
  // Paimon comes first, as it may keep an Iceberg view of itself in its own directory.
  if (LIMNO_TRY(paimon::IsTable(path, context))) return paimon::TableAt(path, context, options.branch);
  if (LIMNO_TRY(iceberg::IsTable(path, context)))
    return iceberg::TableAt({path, options.relocate, context, options.branch});
  return Fail(ErrorKind::kNotFound, "there is no table at {}", path);
}

Result<std::shared_ptr<TableFormat>> CreateTableAt(const std::string& path, const TableDefinition& definition,
                                                   const Context& context) {
  const std::string format = Lower(definition.format);
  if (format == "paimon") {
    LIMNO_TRY(paimon::CreateTable(path, definition, context));
    return paimon::TableAt(path, context);
  }
  if (format != "iceberg") {
    return Unsupported("the table format \"{}\" is not supported; use paimon or iceberg", definition.format);
  }
  LIMNO_TRY(iceberg::CreateTable(path, definition, context));
  return iceberg::TableAt({path, false, context});
}

}  // namespace limno
