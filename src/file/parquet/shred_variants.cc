#include "file/parquet/shred_variants.h"

#include <unordered_map>

#include "model/variant/cells.h"
#include "model/variant/encoding.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using variant::Scalar;

// A value that a slot has in some group.
struct Entry {
  uint32_t slot;
  /// Of the variant that it is a part of.
  uint32_t row;
  std::string_view value;
};

using Entries = std::vector<Entry>;

void Deepen(ShreddedLeaf& levels, const Entries& entries, int by) {
  for (const Entry& entry : entries) levels.definitions[entry.slot] += by;
}

class Shredder {
 public:
  Shredder(const arrow::ArrayData& column, const LeafSink& sink, const Context& context)
      : cells_(column), sink_(sink), context_(context) {}

  Status Shred(const DataType& stored, std::span<const uint32_t> rows, ShreddedLeaf& levels, uint32_t repeated) const {
    Entries metadata;
    Entries values;
    for (uint32_t slot = 0; slot < rows.size(); ++slot) {
      if (rows[slot] == kNoRow) continue;
      metadata.push_back({slot, rows[slot], cells_.metadata(rows[slot])});
      values.push_back({slot, rows[slot], variant::FirstValue(cells_.value(rows[slot]))});
    }
    levels.values = LIMNO_TRY(Binaries(metadata));
    LIMNO_TRY(sink_(levels));
    return ShredGroup(stored, values, levels, repeated);
  }

 private:
  // Leaves the levels as it found them.
  Status ShredGroup(const DataType& group, const Entries& entries, ShreddedLeaf& levels, uint32_t repeated) const {
    const DataType* type = TypedPart(group);
    Entries typed;
    Entries others;
    std::vector<Scalar> scalars;
    for (const Entry& entry : entries) {
      const Scalar scalar = variant::Decode(entry.value);
      const bool fits = type != nullptr && (IsNested(*type) ? scalar.kind == type->id : FitsExactly(scalar, *type));
      (fits ? typed : others).push_back(entry);
      if (fits && !IsNested(*type)) scalars.push_back(scalar);
    }
    if (type != nullptr && type->id == TypeId::kRow) return ShredObjects(*type, typed, others, levels, repeated);
    LIMNO_TRY(Emit(LIMNO_TRY(Binaries(others)), others, levels));
    if (type == nullptr) return {};
    if (type->id == TypeId::kArray) return ShredArrays(type->children[0].type, typed, levels, repeated + 1);
    return Emit(LIMNO_TRY(variant::ColumnOfScalars(scalars, *type, context_)), typed, levels);
  }

  Status ShredObjects(const DataType& type, const Entries& objects, const Entries& others, ShreddedLeaf& levels,
                      uint32_t repeated) const {
    std::unordered_map<std::string_view, Entries> shredded;
    for (const Field& field : type.children) shredded[field.name];
    // What is left of each object keeps the ids of its keys, so the metadata stays as it is.
    std::string bytes;
    std::vector<size_t> starts;
    std::vector<variant::Member> members;
    Entries rests;
    for (const Entry& object : objects) {
      const variant::Keys keys(cells_.metadata(object.row));
      const size_t start = bytes.size();
      members.clear();
      variant::Container(object.value).ForEach([&](uint32_t id, std::string_view member) {
        const auto found = shredded.find(keys[id]);
        if (found == shredded.end()) {
          members.push_back({id, static_cast<uint32_t>(bytes.size() - start)});
          bytes += member;
          return;
        }
        Entries& column = found->second;
        if (!column.empty() && column.back().slot == object.slot) variant::ThrowDamaged("it has a key twice");
        column.push_back({object.slot, object.row, member});
      });
      if (members.empty()) continue;
      variant::CloseContainer(bytes, start, members, /*object=*/true);
      starts.push_back(start);
      rests.push_back(object);
    }
    starts.push_back(bytes.size());
    for (size_t i = 0; i < rests.size(); ++i) rests[i].value = {&bytes[starts[i]], starts[i + 1] - starts[i]};
    Entries unshredded(others.size() + rests.size());
    std::ranges::merge(others, rests, unshredded.begin(), {}, &Entry::slot, &Entry::slot);
    LIMNO_TRY(Emit(LIMNO_TRY(Binaries(unshredded)), unshredded, levels));

    Deepen(levels, objects, 1);
    for (const Field& field : type.children) LIMNO_TRY(ShredGroup(field.type, shredded[field.name], levels, repeated));
    Deepen(levels, objects, -1);
    return {};
  }

  Status ShredArrays(const DataType& group, const Entries& arrays, const ShreddedLeaf& levels,
                     uint32_t repeated) const {
    ShreddedLeaf inner;
    Entries elements;
    const auto add_slot = [&](uint32_t definition, uint32_t repetition) {
      inner.definitions.push_back(definition);
      inner.repetitions.push_back(repetition);
    };
    auto array = arrays.begin();
    for (uint32_t slot = 0; slot < levels.definitions.size(); ++slot) {
      const size_t first = inner.definitions.size();
      const bool is_array = array != arrays.end() && array->slot == slot;
      if (is_array) {
        variant::Container(array->value).ForEach([&](uint32_t /*id*/, std::string_view element) {
          elements.push_back({static_cast<uint32_t>(inner.definitions.size()), array->row, element});
          add_slot(levels.definitions[slot] + 2, repeated);
        });
        ++array;
      }
      if (inner.definitions.size() == first) add_slot(levels.definitions[slot] + is_array, 0);
      inner.repetitions[first] = levels.repetitions[slot];
    }
    return ShredGroup(group, elements, inner, repeated);
  }

  // An optional leaf that has a value for each entry.
  Status Emit(Column values, const Entries& entries, ShreddedLeaf& levels) const {
    levels.values = std::move(values);
    Deepen(levels, entries, 1);
    LIMNO_TRY(sink_(levels));
    Deepen(levels, entries, -1);
    return {};
  }

  Result<Column> Binaries(const Entries& entries) const {
    int64_t total = 0;
    for (const Entry& entry : entries) total += std::ssize(entry.value);
    const auto offsets = LIMNO_TRY(Allocate<int32_t>(std::ssize(entries) + 1, context_));
    const auto bytes = LIMNO_TRY(Allocate<char>(total, context_));
    auto* end = offsets->mutable_data_as<int32_t>();
    *end = 0;
    for (const Entry& entry : entries) {
      std::ranges::copy(entry.value, bytes->mutable_data_as<char>() + *end);
      end[1] = *end + static_cast<int32_t>(entry.value.size());
      ++end;
    }
    return arrow::ArrayData::Make(arrow::binary(), std::ssize(entries), {nullptr, offsets, bytes}, 0);
  }

  variant::Cells cells_;
  const LeafSink& sink_;
  const Context& context_;
};

}  // namespace

Status ShredVariants(const arrow::ArrayData& column, const DataType& stored, std::span<const uint32_t> rows,
                     ShreddedLeaf levels, uint32_t repeated, const LeafSink& sink, const Context& context) {
  return Catching(ErrorKind::kCorrupt,
                  [&] { return Shredder(column, sink, context).Shred(stored, rows, levels, repeated); });
}

}  // namespace limno
