#include "file/parquet/shred.h"

#include <numeric>

#include "model/buffers.h"
#include "model/gather.h"
#include "model/schema.h"

namespace limno {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;

// Each slot's levels so far, and the row of the current array that it leads to, unless it ended in a null or an empty
// collection further up.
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
               const Context& context, std::vector<ShreddedLeaf>& leaves) {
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
    leaves.push_back({std::move(values), std::move(slots.definitions), std::move(slots.repetitions)});
    return {};
  }
  Column parent = column;
  if (type.id != TypeId::kRow) {
    slots = EnterCollections(slots, column->GetValues<int32_t>(1), ++repeated);
    parent = column->child_data[0];
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    const DataType& child = type.children[i].type;
    const bool is_key = i == 0 && type.id != TypeId::kRow && type.id != TypeId::kArray;
    const Column values =
        type.id == TypeId::kArray ? parent : parent->child_data[i]->Slice(parent->offset, parent->length);
    LIMNO_TRY(Descend(values, child, child.nullable && !is_key, slots, repeated, context, leaves));
  }
  return {};
}

}  // namespace

Result<std::vector<ShreddedLeaf>> Shred(const Column& column, const DataType& type, const Context& context) {
  if (!IsNested(type) && column->GetNullCount() == 0) return std::vector<ShreddedLeaf>{{column}};
  const std::vector<uint32_t> zeros(column->length);
  Slots slots{zeros, zeros, zeros};
  std::ranges::iota(slots.rows, 0);
  std::vector<ShreddedLeaf> leaves;
  LIMNO_TRY(Descend(column, type, type.nullable, std::move(slots), 0, context, leaves));
  return leaves;
}

}  // namespace limno
