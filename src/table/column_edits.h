#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limno/alter.h"
#include "model/schema.h"

// What altering a column means in every format.
namespace limno {

/// The field that a path such as `address.city` names, then those around it up to a top-level field.
Result<std::vector<const Field*>> FieldsOnPath(Fields fields, std::string_view path);

/// Where a column is in a schema that is being changed.
struct ColumnPlace {
  Field& field;
  Schema& siblings;
  /// As `FieldsOnPath`.
  std::vector<const Field*> path;

  bool in_row() const { return path.size() == 1 || path[1]->type.id == TypeId::kRow; }
  Schema::iterator position() const { return siblings.begin() + (&field - siblings.data()); }
};

/// Fails for what lies within a map's key, and for the parts of a multiset or a variant.
Result<ColumnPlace> FindColumn(Schema& fields, const std::string& column);
/// Also fails for an element, a key or a value, which cannot be `verb`, as in "dropped".
Result<ColumnPlace> FindColumnInRow(Schema& fields, const std::string& column, std::string_view verb);
/// The fields of the row that `AddColumn::parent` names.
Result<Schema*> FindRow(Schema& fields, const std::string& parent);

Status ApplyMove(Schema& fields, const MoveColumn& change);

}  // namespace limno
