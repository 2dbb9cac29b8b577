#include "model/evolve.h"

#include "model/buffers.h"
#include "model/java_cast.h"
#include "model/nested.h"
#include "model/schema.h"
#include "model/value_text.h"

namespace limno {
namespace {

// The parts of a variant have no ids.
const Field* Counterpart(Fields fields, const Field& field) {
  return field.id < 0 ? FindField(fields, field.name) : FindField(fields, field.id);
}

// Whether values that differ still do afterwards, as the keys of a map must.
bool IsPromotion(const DataType& from, const DataType& to) {
  using enum TypeId;
  if (IsNested(from) && from.id == to.id) {
    return std::ranges::all_of(from.children, [&](const Field& child) {
      const Field* kept = from.id == kRow ? Counterpart(to.children, child) : FindField(to.children, child.name);
      return kept != nullptr && IsPromotion(child.type, kept->type);
    });
  }
  if (from.id == kDecimal && to.id == kDecimal) return from.scale == to.scale && from.precision <= to.precision;
  return SameValues(from, to) || (from.id == kInt && to.id == kBigInt) || (from.id == kFloat && to.id == kDouble) ||
         (from.id == kDate && to.id == kTimestamp);
}

Result<Column> EvolveRow(const arrow::ArrayData& rows, const DataType& from, const DataType& to,
                         const Context& context) {
  std::vector<Column> children;
  for (const Field& field : to.children) {
    if (const Field* stored = Counterpart(from.children, field)) {
      const Column values = LIMNO_TRY(Masked(FieldOf(rows, stored - from.children.data()), rows, context));
      children.push_back(LIMNO_TRY(Evolve(values, stored->type, field.type, context)));
    } else {
      children.push_back(LIMNO_TRY(RepeatText(field.initial_default, field.type, rows.length, context)));
    }
  }
  return Assemble(rows, ToArrow(to), nullptr, std::move(children), context);
}

Result<Column> EvolveList(const Column& column, const DataType& from, const DataType& to, const Context& context) {
  const Lists lists = LIMNO_TRY(Flatten(column, context));
  const bool map = to.id != TypeId::kArray;
  if (map && !IsPromotion(from.children[0].type, to.children[0].type)) return NoSuchCast(from, to);
  const Column values = LIMNO_TRY(Evolve(map ? FieldOf(*lists.elements, 1) : lists.elements, from.children.back().type,
                                         to.children.back().type, context));
  if (!map) return Assemble(*column, ToArrow(to), lists.offsets, {values}, context);
  const Column keys =
      LIMNO_TRY(Evolve(FieldOf(*lists.elements, 0), from.children[0].type, to.children[0].type, context));
  return AssembleMap(*column, ToArrow(to), lists, {keys, values}, context);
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
