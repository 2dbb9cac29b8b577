#include "table/column_edits.h"

#include <algorithm>

#include "base/try.h"

namespace limno {

Result<std::vector<const Field*>> FieldsOnPath(Fields fields, std::string_view path) {
  if (const Field* exact = FindField(fields, path)) return std::vector{exact};
  // A name may have dots of its own.
  size_t end = path.find('.');
  while (end != std::string_view::npos && FindField(fields, path.substr(0, end)) == nullptr) {
    end = path.find('.', end + 1);
  }
  if (end == std::string_view::npos) end = path.find('.');
  const Field& outer = fields[LIMNO_TRY(ResolveColumn(fields, path.substr(0, end)))];
  if (end == std::string_view::npos) return std::vector{&outer};
  if (!IsNested(outer.type) || outer.type.id == TypeId::kVariant) {
    return Invalid("there is no column \"{}\": \"{}\" has no fields", path, outer.name);
  }
  std::vector<const Field*> found =
      LIMNO_TRY(Naming(std::format("in \"{}\"", outer.name), FieldsOnPath(outer.type.children, path.substr(end + 1))));
  found.push_back(&outer);
  return found;
}

Result<ColumnPlace> FindColumn(Schema& fields, const std::string& column) {
  const std::vector<const Field*> path = LIMNO_TRY(FieldsOnPath(fields, column));
  Schema* siblings = &fields;
  for (size_t i = path.size() - 1; i > 0; --i) {
    const Field& outer = *path[i];
    if (outer.type.id == TypeId::kMultiset) return Invalid("\"{}\": a multiset's elements cannot change", column);
    if (outer.type.id == TypeId::kMap && path[i - 1]->name == "key") {
      return Invalid("\"{}\": a map's key cannot change", column);
    }
    siblings = &(*siblings)[&outer - siblings->data()].type.children;
  }
  return ColumnPlace{(*siblings)[path[0] - siblings->data()], *siblings, path};
}

Result<ColumnPlace> FindColumnInRow(Schema& fields, const std::string& column, std::string_view verb) {
  ColumnPlace place = LIMNO_TRY(FindColumn(fields, column));
  if (!place.in_row()) return Invalid("\"{}\" is a part of a collection, and cannot be {}", column, verb);
  return place;
}

Result<Schema*> FindRow(Schema& fields, const std::string& parent) {
  if (parent.empty()) return &fields;
  DataType& type = LIMNO_TRY(FindColumn(fields, parent)).field.type;
  if (type.id != TypeId::kRow) return Invalid("column \"{}\" is not a ROW, so it takes no field", parent);
  return &type.children;
}

Status ApplyMove(Schema& fields, const MoveColumn& change) {
  const ColumnPlace place = LIMNO_TRY(FindColumnInRow(fields, change.column, "moved"));
  const auto from = place.position();
  auto to = place.siblings.begin();
  if (!change.after.empty()) to += static_cast<ptrdiff_t>(LIMNO_TRY(ResolveColumn(place.siblings, change.after))) + 1;
  if (to == from + 1) return Invalid("column \"{}\" cannot be moved after itself", change.column);
  if (to <= from) std::rotate(to, from, from + 1);
  if (to > from) std::rotate(from, from + 1, to);
  return {};
}

}  // namespace limno
