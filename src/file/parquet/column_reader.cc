#include "file/parquet/column_reader.h"

#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "file/parquet/stored_schema.h"
#include "model/buffers.h"
#include "model/gather.h"
#include "model/schema.h"

namespace limno {
namespace {

using parquet::schema::GroupNode;
using StoredNode = parquet::schema::Node;

Error WrongShape(const StoredNode& stored) {
  return Corrupt("column {} is not nested as its type says", stored.path()->ToDotString());
}

const GroupNode& AsGroup(const StoredNode& stored, int least_fields) {
  const auto* group = dynamic_cast<const GroupNode*>(&stored);
  if (group == nullptr || group->field_count() < least_fields) throw WrongShape(stored);
  return *group;
}

const StoredNode& FirstLeaf(const GroupNode& group) {
  const StoredNode& first = *group.field(0);
  return first.is_group() ? FirstLeaf(AsGroup(first, 1)) : first;
}

}  // namespace

ColumnReader::ColumnReader(InputFile& file, const parquet::RowGroupMetaData& row_group, const StoredNode* stored,
                           const DataType& type, const Context& context)
    : file_(file), row_group_(row_group), context_(context), root_(Match(stored, type, {})) {}

ColumnReader::Node ColumnReader::Match(const StoredNode* stored, const DataType& type, Levels parent) {
  Node node{.type = &type, .levels = parent};
  if (stored == nullptr) return node;
  node.levels.defined += static_cast<int16_t>(stored->is_optional());
  if (!IsNested(type)) {
    node.leaf = AddLeaf(*stored, &type);
    if (row_group_.schema()->Column(row_group_.schema()->ColumnIndex(*stored))->max_repetition_level() !=
        parent.repeated) {
      throw WrongShape(*stored);
    }
    return node;
  }
  const GroupNode& group = AsGroup(*stored, 1);
  const bool is_collection = group.field_count() == 1 && group.field(0)->is_repeated();
  if (is_collection == (type.id == TypeId::kRow)) throw WrongShape(group);
  if (type.id == TypeId::kRow) {
    for (const Field& child : type.children) {
      const int index = group.FieldIndex(child.name);
      node.children.push_back(Match(index < 0 ? nullptr : group.field(index).get(), child.type, node.levels));
    }
  } else {
    const auto entered = static_cast<int16_t>(node.levels.defined + 1);
    const Levels entry{entered, entered, static_cast<int16_t>(node.levels.repeated + 1)};
    for (size_t i = 0; i < type.children.size(); ++i) {
      const StoredNode* child = type.id == TypeId::kArray
                                    ? &ElementOf(*group.field(0))
                                    : AsGroup(*group.field(0), 2).field(static_cast<int>(i)).get();
      node.children.push_back(Match(child, type.children[i].type, entry));
    }
  }
  for (const Node& child : node.children) node.leaf = std::max(node.leaf, child.leaf);
  // A row that has none of the wanted fields can still be null or not, which any of its leaves tells.
  if (node.leaf < 0) node.leaf = AddLeaf(FirstLeaf(group), nullptr);
  return node;
}

int ColumnReader::AddLeaf(const StoredNode& stored, const DataType* type) {
  const int index = row_group_.schema()->ColumnIndex(stored);
  if (index < 0) throw WrongShape(stored);
  leaves_.push_back(std::make_unique<LeafReader>(file_, *row_group_.ColumnChunk(index),
                                                 *row_group_.schema()->Column(index), type, context_));
  return static_cast<int>(leaves_.size()) - 1;
}

Result<Column> ColumnReader::Read(const RowSelection& rows) {
  if (root_.leaf < 0) return Repeat({}, *root_.type, rows.count(), context_);
  if (!IsNested(*root_.type)) return leaves_[0]->ReadRows(rows);
  std::vector<LeafSlots> leaves;
  leaves.reserve(leaves_.size());
  for (const auto& leaf : leaves_) leaves.push_back(LIMNO_TRY(leaf->ReadSlots(rows.range)));
  const Column column = LIMNO_TRY(Assemble(root_, leaves, rows.range.size()));
  return rows.whole() ? column : Take(column, rows.offsets, context_);
}

Result<Column> ColumnReader::Assemble(const Node& node, const std::vector<LeafSlots>& leaves, int64_t length) const {
  if (node.leaf < 0) return Repeat({}, *node.type, length, context_);
  const LeafSlots& leaf = leaves[node.leaf];
  const Levels levels = node.levels;
  std::vector<uint32_t> slots(leaf.definitions.size() + 1);
  size_t found = 0;
  for (size_t slot = 0; slot < leaf.definitions.size(); ++slot) {
    slots[found] = slot;
    found += static_cast<size_t>(leaf.repetitions[slot] <= levels.repeated && leaf.definitions[slot] >= levels.present);
  }
  slots.resize(found);
  if (std::ssize(slots) != length) return Corrupt("the leaves of a nested column disagree");
  if (!IsNested(*node.type)) return length == leaf.values->length ? leaf.values : Take(leaf.values, slots, context_);

  const auto is_defined = [&](int64_t i) { return leaf.definitions[slots[i]] >= levels.defined; };
  Column out =
      arrow::ArrayData::Make(ToArrow(*node.type), length, {LIMNO_TRY(MakeBitmap(length, context_, is_defined))});
  int64_t child_length = length;
  if (node.type->id != TypeId::kRow) {
    out->buffers.push_back(LIMNO_TRY(Allocate<int32_t>(length + 1, context_)));
    auto* offsets = out->buffers[1]->mutable_data_as<int32_t>();
    int32_t entries = 0;
    for (size_t slot = 0, next = 0; slot < leaf.definitions.size(); ++slot) {
      if (next < slots.size() && slots[next] == slot) offsets[next++] = entries;
      entries += static_cast<int32_t>(leaf.repetitions[slot] <= levels.repeated + 1 &&
                                      leaf.definitions[slot] > levels.defined);
    }
    child_length = offsets[length] = entries;
  }
  for (const Node& child : node.children) out->child_data.push_back(LIMNO_TRY(Assemble(child, leaves, child_length)));
  if (out->type->id() == arrow::Type::MAP) {
    if (out->child_data[0]->GetNullCount() > 0) return Unsupported("a map has a null key, which Arrow cannot hold");
    out->child_data = {
        arrow::ArrayData::Make(out->type->field(0)->type(), child_length, {nullptr}, out->child_data, 0)};
  }
  return out;
}

}  // namespace limno
