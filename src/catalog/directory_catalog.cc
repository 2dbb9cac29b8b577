#include "catalog/directory_catalog.h"

#include <algorithm>

#include "base/try.h"
#include "catalog/formats.h"
#include "model/characters.h"

namespace limno {

Result<std::string> LocateInWarehouse(const std::string& warehouse, const std::string& name) {
  const size_t dot = name.find('.');
  const std::string database = dot == std::string::npos ? "default" : name.substr(0, dot);
  const std::string table = name.substr(dot + 1);
  if (name.contains('$')) return Unsupported("\"{}\": system tables and branches are not supported", Excerpt(name));
  const auto is_special = [](char c) { return c == '/' || static_cast<uint8_t>(c) < 0x20; };
  if (database.empty() || table.empty() || table.contains('.') || std::ranges::any_of(name, is_special)) {
    return Invalid("\"{}\" is not a table name; use the form database.table", Excerpt(name));
  }
  return std::format("{}/{}.db/{}", warehouse, database, table);
}

Result<std::vector<std::string>> ListWarehouse(const std::string& warehouse, const Context& context) {
  std::vector<std::string> names;
  for (const DirectoryEntry& database : LIMNO_TRY(context.file_system().List(warehouse))) {
    if (!database.is_directory || !database.name.ends_with(".db")) continue;
    const std::string directory = warehouse + "/" + database.name;
    for (const DirectoryEntry& table : LIMNO_TRY(context.file_system().List(directory))) {
      if (!table.is_directory || !LIMNO_TRY(IsTableAt(directory + "/" + table.name, context))) continue;
      names.push_back(database.name.substr(0, database.name.size() - 2) + table.name);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace limno
