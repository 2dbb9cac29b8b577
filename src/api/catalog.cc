#include "limno/catalog.h"

#include "api/guarded.h"
#include "base/try.h"
#include "catalog/directory_catalog.h"
#include "catalog/formats.h"
#include "io/files.h"

namespace limno {

Result<Catalog> Catalog::Open(const std::string& warehouse, const Context& context) {
  return Catalog(LIMNO_TRY(ResolveLocation(warehouse)), context);
}

Result<std::string> Catalog::Locate(const std::string& name) const { return LocateInWarehouse(warehouse_, name); }

Result<Table> Catalog::CreateTable(const std::string& name, const TableDefinition& definition) const {
  return Table::Create(LIMNO_TRY(Locate(name)), definition, context_);
}

Result<Table> Catalog::OpenTable(const std::string& name) const {
  return Table::Open(LIMNO_TRY(Locate(name)), context_);
}

Status Catalog::RenameTable(const std::string& name, const std::string& new_name) const {
  return Guarded([&]() -> Status {
    return LIMNO_TRY(OpenTableAt(LIMNO_TRY(Locate(name)), {}, context_))->MoveTo(LIMNO_TRY(Locate(new_name)));
  });
}

Status Catalog::DropTable(const std::string& name) const {
  return Guarded([&]() -> Status { return LIMNO_TRY(OpenTableAt(LIMNO_TRY(Locate(name)), {}, context_))->Drop(); });
}

Result<std::vector<std::string>> Catalog::ListTables() const {
  return Catching(ErrorKind::kIo, [&] { return ListWarehouse(warehouse_, context_); });
}

}  // namespace limno
