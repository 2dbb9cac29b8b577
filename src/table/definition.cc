#include "table/definition.h"

#include <algorithm>
#include <set>

#include "base/try.h"
#include "model/characters.h"

namespace limno {
namespace {

Status CheckNames(Fields fields) {
  std::set<std::string_view> names;
  for (const Field& field : fields) {
    if (field.name.empty()) return Invalid("a column has no name");
    if (!IsUtf8(field.name) || !IsUtf8(field.comment))
      return Invalid("column \"{}\" is not UTF-8", Excerpt(field.name));
    if (!names.insert(field.name).second) return Invalid("there are two columns named \"{}\"", field.name);
    LIMNO_TRY(CheckNames(field.type.children));
  }
  return {};
}

}  // namespace

Status CheckFields(Fields fields) {
  if (fields.empty()) return Invalid("a table needs at least one column");
  // A type that was built by hand may have a precision or children that it cannot have.
  for (const Field& field : fields) {
    LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), ParseType(ToString(field.type))));
  }
  return CheckNames(fields);
}

Status CheckVacant(const std::string& root, const Context& context) {
  for (const std::string_view folder : {"schema", "snapshot", "metadata", "_delta_log"}) {
    const auto entries = LIMNO_TRY(context.file_system().List(std::format("{}/{}", root, folder)));
    if (std::ranges::any_of(entries, [](const DirectoryEntry& entry) { return !entry.name.starts_with('.'); }))
      return TableExists(root);
  }
  return {};
}

Error TableExists(const std::string& root) {
  return Fail(ErrorKind::kAlreadyExists, "there is a table at {} already", root);
}

}  // namespace limno
