#include "base/try.h"
#include "cli/commands.h"
#include "limno/catalog.h"

namespace limno::cli {

Result<Table> Call::OpenTable(const std::string& name) const {
  if (!catalog) return Table::Open(name, context, open);
  return Table::Open(LIMNO_TRY(LIMNO_TRY(Catalog::Open(*catalog, context)).Locate(name)), context, open);
}

Result<Table> Call::CreateTable(TableDefinition complete) const {
  if (format) complete.format = *format;
  if (!catalog) return Table::Create(table, complete, context);
  return LIMNO_TRY(Catalog::Open(*catalog, context)).CreateTable(table, complete);
}

}  // namespace limno::cli
