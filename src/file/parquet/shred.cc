#include "file/parquet/shred.h"

#include <numeric>

#include "file/parquet/shred_variants.h"
#include "model/buffers.h"
#include "model/gather.h"
#include "model/nested.h"
#include "model/schema.h"
#include "model/variant/type.h"

namespace limno {
namespace {

// Each slot's levels so far, and the row of the current array that it leads to.
struct Slots {
  std::vector<uint32_t> rows;
  std::vector<uint32_t> definitions;
  std::vector<uint32_t> repetitions;
};

Slots EnterCollections(const Slots& slots, const int32_t* offsets, uint32_t repeated) {
  Slots entries;
  const auto add = [&](uint32_t row, uint32_t definition, uint32_t repetition) {
    entries.rows.push_back(row);
    entries.definitions.push_back(definition);
    entries.repetitions.push_back(repetition);
  };
  for (size_t i = 0; i < slots.rows.size(); ++i) {
    const uint32_t row = slots.rows[i];
    if (row == kNoRow || offsets[row] == offsets[row + 1]) {
      add(kNoRow, slots.definitions[i], slots.repetitions[i]);
      continue;
    }
    for (int32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      add(entry, slots.definitions[i] + 1, entry == offsets[row] ? slots.repetitions[i] : repeated);
    }
  }
  return entries;
}

Status Descend(const Column& column, const DataType& type, bool optional, Slots slots, uint32_t repeated,
               const LeafSink& sink, const Context& context) {
  const Validity valid(*column);
  bool dropped = false;
  for (size_t i = 0; i < slots.rows.size(); ++i) {
    const uint32_t row = slots.rows[i];
    if (row == kNoRow) continue;
    const uint32_t has_value = valid[row];
    slots.definitions[i] += has_value & static_cast<uint32_t>(optional);
    slots.rows[i] = row | (has_value - 1);
    dropped |= has_value == 0;
  }
  if (dropped && !optional) return Invalid("a null was found where the type is {}", ToString(type));
  if (!IsNested(type)) {
    size_t kept = 0;
    for (const uint32_t row : slots.rows) {
      slots.rows[kept] = row;
      kept += static_cast<size_t>(row != kNoRow);
    }
    Column values = LIMNO_TRY(Take(column, std::span(slots.rows).first(kept), context));
    return sink({std::move(values), std::move(slots.definitions), std::move(slots.repetitions)});
  }
  if (type.id == TypeId::kVariant && TypedPart(type) != nullptr) {
    ShreddedLeaf levels{nullptr, std::move(slots.definitions), std::move(slots.repetitions)};
    return ShredVariants(*column, type, slots.rows, std::move(levels), repeated, sink, context);
  }
  const bool is_struct = column->type->id() == arrow::Type::STRUCT;
  Column parent = column;
  if (!is_struct) {
    slots = EnterCollections(slots, column->GetValues<int32_t>(1), ++repeated);
    parent = column->child_data[0];
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    const DataType& child = type.children[i].type;
    const bool is_key = i == 0 && !is_struct && type.id != TypeId::kArray;
    const size_t position = type.id == TypeId::kVariant ? type.children[i].name == kVariantValue : i;
    const Column values = type.id == TypeId::kArray ? parent : FieldOf(*parent, position);
    LIMNO_TRY(Descend(values, child, child.nullable && !is_key, slots, repeated, sink, context));
  }
  return {};
}

}  // namespace

Status Shred(const Column& column, const DataType& type, const LeafSink& sink, const Context& context) {
  if (!IsNested(type) && column->GetNullCount() == 0) return sink({column});
  const std::vector<uint32_t> zeros(column->length);
  Slots slots{zeros, zeros, zeros};
  std::ranges::iota(slots.rows, 0);
  return Descend(column, type, type.nullable, std::move(slots), 0, sink, context);
}

}  // namespace limno
