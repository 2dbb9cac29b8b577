#pragma once

#include <string>
#include <vector>

#include "limno/context.h"
#include "limno/table.h"

namespace limno {

/// Maps names such as `shop.orders` to the tables of a warehouse directory, at `<warehouse>/shop.db/orders`.
/// Thread-safe.
class Catalog {
 public:
  static Result<Catalog> Open(const std::string& warehouse, const Context& context = {});

  /// Where the table of this name is, or would be.
  Result<std::string> Locate(const std::string& name) const;
  /// Also creates the database.
  Result<Table> CreateTable(const std::string& name, const TableDefinition& definition) const;
  Result<Table> OpenTable(const std::string& name) const;
  Status RenameTable(const std::string& name, const std::string& new_name) const;
  /// Removes the table with all of its files and history.
  Status DropTable(const std::string& name) const;
  /// The names of all tables, sorted.
  Result<std::vector<std::string>> ListTables() const;

 private:
  Catalog(std::string warehouse, Context context) : warehouse_(std::move(warehouse)), context_(std::move(context)) {}

  std::string warehouse_;
  Context context_;
};

}  // namespace limno
