#include "base/try.h"
#include "cli/commands.h"
#include "limno/catalog.h"

namespace limno::cli {

Result<Table> Call::OpenTable() const {
  if (!catalog) return Table::Open(table, context);
  return LIMNO_TRY(Catalog::Open(*catalog, context)).OpenTable(table);
}

Result<Table> Call::CreateTable(const TableDefinition& complete) const {
  if (!catalog) return Table::Create(table, complete, context);
  return LIMNO_TRY(Catalog::Open(*catalog, context)).CreateTable(table, complete);
}

}  // namespace limno::cli
