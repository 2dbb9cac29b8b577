#include "model/evolve.h"

#include "model/buffers.h"
#include "model/java_cast.h"
#include "model/nested.h"
#include "model/schema.h"

namespace limno {
namespace {

Result<Column> EvolveRow(const arrow::ArrayData& rows, const DataType& from, const DataType& to,
                         const Context& context) {
  std::vector<Column> children;
  for (const Field& field : to.children) {
    if (const Field* stored = FindField(from.children, field.id)) {
      const Column values = LIMNO_TRY(Masked(FieldOf(rows, stored - from.children.data()), rows, context));
      children.push_back(LIMNO_TRY(Evolve(values, stored->type, field.type, context)));
    } else {
      children.push_back(LIMNO_TRY(Repeat({}, field.type, rows.length, context)));
    }
  }
  return Assemble(rows, ToArrow(to), nullptr, std::move(children), context);
}

Result<Column> EvolveList(const Column& column, const DataType& from, const DataType& to, const Context& context) {
  const Lists lists = LIMNO_TRY(Flatten(column, context));
  const bool map = to.id != TypeId::kArray;
  // A cast could make two keys one.
  if (map && !SameValues(from.children[0].type, to.children[0].type)) return NoSuchCast(from, to);
  const Column values = LIMNO_TRY(Evolve(map ? FieldOf(*lists.elements, 1) : lists.elements, from.children.back().type,
                                         to.children.back().type, context));
  return map ? AssembleMap(*column, ToArrow(to), lists, {FieldOf(*lists.elements, 0), values}, context)
             : Assemble(*column, ToArrow(to), lists.offsets, {values}, context);
}

}  // namespace

Result<Column> Evolve(const Column& column, const DataType& from, const DataType& to, const Context& context) {
  if (SameValues(from, to)) return column;
  if (column->length == 0) return Repeat({}, to, 0, context);
  if (!IsNested(to)) return JavaCast(*column, from, to, context);
  if (from.id != to.id) return NoSuchCast(from, to);
  return to.id == TypeId::kRow ? EvolveRow(*column, from, to, context) : EvolveList(column, from, to, context);
}

}  // namespace limno
