#include "model/variant/shredded.h"

#include <algorithm>
#include <map>
#include <optional>

#include "model/buffers.h"
#include "model/map_children.h"
#include "model/nested.h"
#include "model/variant/builder.h"

namespace limno {
namespace {

using enum TypeId;
using variant::Builder;
using Parts = std::vector<const VariantPart*>;

// The group that a step leads to from a `typed_value`, or null if it is not shredded.
const Field* Follow(const DataType* typed, const PathStep& step) {
  if (typed == nullptr || typed->id != (step.index < 0 ? kRow : kArray)) return nullptr;
  return step.index < 0 ? FindField(typed->children, step.key) : typed->children.data();
}

// One child of a struct, addressed by the struct's rows.
class Child {
 public:
  Child(const arrow::ArrayData& rows, const DataType& type, std::string_view name) {
    const Field* field = FindField(type.children, name);
    if (field == nullptr) return;
    column_ = FieldOf(rows, field - type.children.data());
    valid_.emplace(*column_);
  }

  bool Has(int64_t row) const { return valid_ && (*valid_)[row]; }
  std::string_view Bytes(int64_t row) const { return Strings(*column_)[row]; }
  /// Null if the struct lacks it.
  const Column& column() const { return column_; }

 private:
  Column column_;
  std::optional<Validity> valid_;
};

// The columns of a stored variant or of one of its groups.
struct Group {
  Group(const arrow::ArrayData& rows, const DataType& group)
      : value(rows, group, kVariantValue), typed(rows, group, kVariantTypedValue), type(TypedPart(group)) {
    if (type == nullptr) return;
    for (size_t i = 0; i < type->children.size(); ++i) {
      const Column inner = type->id == kRow ? FieldOf(*typed.column(), i) : typed.column()->child_data[0];
      children.emplace_back(*inner, type->children[i].type);
    }
  }

  bool Has(int64_t row) const { return typed.Has(row) || value.Has(row); }
  const int32_t* Offsets(int64_t row) const { return typed.column()->GetValues<int32_t>(1) + row; }

  Child value;
  Child typed;
  const DataType* type;
  std::vector<Group> children;
  /// Its key in the builder, once a row has had it.
  Builder::Key* key = nullptr;
};

void Rebuild(Group& group, int64_t row, const variant::Keys& keys, Builder& out);

void RebuildObject(Group& group, int64_t row, const variant::Keys& keys, Builder& out) {
  out.Begin();
  for (size_t i = 0; i < group.children.size(); ++i) {
    Group& member = group.children[i];
    if (!member.Has(row)) continue;
    if (member.key == nullptr) member.key = &out.Intern(group.type->children[i].name);
    out.Next(*member.key);
    Rebuild(member, row, keys, out);
  }
  if (group.value.Has(row)) {
    if (!variant::IsObject(group.value.Bytes(row))) variant::ThrowDamaged("the rest of an object is not an object");
    variant::Container(group.value.Bytes(row)).ForEach([&](uint32_t id, std::string_view member) {
      out.Next(out.Intern(keys[id]));
      out.Add(member, keys);
    });
  }
  out.EndObject();
}

void Rebuild(Group& group, int64_t row, const variant::Keys& keys, Builder& out) {
  if (!group.typed.Has(row)) {
    // Where a value cannot be missing, as in an array, Parquet's specification makes it a null.
    group.value.Has(row) ? out.Add(group.value.Bytes(row), keys) : out.Add(variant::Scalar{});
  } else if (group.type->id == kRow) {
    RebuildObject(group, row, keys, out);
  } else if (group.type->id == kArray) {
    out.Begin();
    for (int32_t element = group.Offsets(row)[0]; element < group.Offsets(row)[1]; ++element) {
      out.Next();
      Rebuild(group.children[0], element, keys, out);
    }
    out.EndArray();
  } else {
    out.Add(variant::ScalarAt(*group.typed.column(), *group.type, row));
  }
}

// Finds what a path leads to in each row: by the groups as far as it is shredded, and from there in the encoded value.
class PathFinder {
 public:
  PathFinder(const arrow::ArrayData& column, const DataType& stored, const VariantPath& path)
      : valid_(column), metadata_(column, stored, kVariantMetadata), root_(column, stored), path_(path) {
    for (const PathStep& step : path) {
      Group& last = *groups_.back();
      const Field* next = Follow(last.type, step);
      if (next == nullptr) break;
      groups_.push_back(&last.children[next - last.type->children.data()]);
    }
  }

  variant::Scalar ScalarAt(int64_t row) const {
    const int64_t slot = SlotOf(row);
    if (slot < 0) return {};
    const Group& last = *groups_.back();
    if (all_shredded() && last.typed.Has(slot)) {
      return IsNested(*last.type) ? variant::Scalar{} : variant::ScalarAt(*last.typed.column(), *last.type, slot);
    }
    const std::string_view value = Encoded(row, slot);
    return value.empty() ? variant::Scalar{} : variant::Decode(value);
  }

  void AddTo(Builder& out, int64_t row) {
    const int64_t slot = SlotOf(row);
    if (slot < 0) return out.AddNullRow();
    if (all_shredded()) {
      if (!path_.empty() && path_.back().index < 0 && !groups_.back()->Has(slot)) return out.AddNullRow();
      Rebuild(*groups_.back(), slot, variant::Keys(metadata_.Bytes(row)), out);
    } else {
      const std::string_view value = Encoded(row, slot);
      if (value.empty()) return out.AddNullRow();
      out.Add(value, variant::Keys(metadata_.Bytes(row)));
    }
    out.EndRow();
  }

  // The stored column, if it is the answer as it stands.
  Column Verbatim(const DataType& type) const {
    const Group& last = *groups_.back();
    const bool by_keys = std::ranges::all_of(path_, [](const PathStep& step) { return step.index < 0; });
    const bool no_others = !last.value.column() || last.value.column()->GetNullCount() == last.value.column()->length;
    const bool same = all_shredded() && by_keys && no_others && last.type != nullptr && SameValues(*last.type, type);
    return same ? last.typed.column() : nullptr;
  }

 private:
  bool all_shredded() const { return groups_.size() > path_.size(); }

  // The row's place in the last group, or -1.
  int64_t SlotOf(int64_t row) const {
    if (!valid_[row]) return -1;
    for (size_t i = 0; i + 1 < groups_.size(); ++i) {
      if (!groups_[i]->typed.Has(row)) return -1;
      if (path_[i].index < 0) continue;
      const int32_t* offsets = groups_[i]->Offsets(row);
      if (path_[i].index >= offsets[1] - offsets[0]) return -1;
      row = offsets[0] + path_[i].index;
    }
    return row;
  }

  // Empty if it is missing.
  std::string_view Encoded(int64_t row, int64_t slot) const {
    if (!groups_.back()->value.Has(slot)) return {};
    std::string_view value = variant::FirstValue(groups_.back()->value.Bytes(slot));
    for (size_t i = groups_.size() - 1; i < path_.size() && !value.empty(); ++i) {
      const PathStep& step = path_[i];
      if (!(step.index < 0 ? variant::IsObject(value) : variant::IsArray(value))) return {};
      const variant::Container members(value);
      if (step.index >= members.size()) return {};
      value = step.index < 0 ? members.Find(step.key, variant::Keys(metadata_.Bytes(row))) : members[step.index];
    }
    return value;
  }

  Validity valid_;
  Child metadata_;
  Group root_;
  const VariantPath& path_;
  /// The root, then one for each step that is shredded.
  std::vector<Group*> groups_{&root_};
};

// Keeps of a group what the parts need, all of which lead `depth` steps to it.
DataType Prune(const DataType& group, const Parts& parts, size_t depth, bool& needs_keys) {
  const DataType* typed = TypedPart(group);
  bool needs_value = false;
  bool needs_typed = false;
  std::map<const Field*, Parts> inner;
  for (const VariantPart* part : parts) {
    if (part->path.size() == depth && part->type.id == kVariant) {
      needs_keys = true;
      return group;
    }
    const Field* next = part->path.size() == depth ? nullptr : Follow(typed, part->path[depth]);
    if (next != nullptr) inner[next].push_back(part);
    needs_value |= next == nullptr;
    needs_keys |= next == nullptr && part->path.size() > depth;
    needs_typed |= part->path.size() == depth && typed != nullptr && !IsNested(*typed);
  }
  DataType kept{.id = kRow, .nullable = group.nullable};
  if (needs_value) kept.children.push_back(*FindField(group.children, kVariantValue));
  if (!needs_typed && inner.empty()) return kept;
  DataType pruned{.id = typed->id, .precision = typed->precision, .scale = typed->scale};
  for (const auto& [field, those] : inner) {
    pruned.children.push_back({.name = field->name, .type = Prune(field->type, those, depth + 1, needs_keys)});
  }
  kept.children.push_back({.name = std::string(kVariantTypedValue), .type = std::move(pruned)});
  return kept;
}

}  // namespace

Result<Column> Unshred(const Column& column, const DataType& stored, const DataType& type, const Context& context) {
  if (SameValues(stored, type)) return column;
  if (type.id == kVariant) return ExtractPart(*column, stored, {.type = type}, context);
  return MapChildren(column, ToArrow(type), [&](const Column& child, size_t i) {
    return Unshred(child, stored.children[i].type, type.children[i].type, context);
  });
}

DataType NeededFor(const DataType& stored, std::span<const VariantPart* const> parts) {
  bool needs_keys = false;
  DataType needed = VariantsAsRows(Prune(stored, {parts.begin(), parts.end()}, 0, needs_keys));
  if (needs_keys && FindField(needed.children, kVariantMetadata) == nullptr) {
    needed.children.push_back(*FindField(stored.children, kVariantMetadata));
  }
  return needed;
}

Result<Column> ExtractPart(const arrow::ArrayData& column, const DataType& stored, const VariantPart& part,
                           const Context& context) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<Column> {
    PathFinder finder(column, stored, part.path);
    if (part.type.id == kVariant) {
      Builder builder(context);
      for (int64_t row = 0; row < column.length; ++row) finder.AddTo(builder, row);
      return builder.Finish();
    }
    if (Column verbatim = finder.Verbatim(part.type)) return verbatim;
    std::vector<variant::Scalar> scalars(column.length);
    for (int64_t row = 0; row < column.length; ++row) scalars[row] = finder.ScalarAt(row);
    return variant::ColumnOfScalars(scalars, part.type, context);
  });
}

}  // namespace limno
