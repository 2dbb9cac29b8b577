#include "file/field_ids.h"

#include <algorithm>
#include <unordered_map>

#include "base/try.h"

namespace limno {
namespace {

using Kind = StoredField::Kind;
using Mapping = std::span<const MappedField>;
using StoredFields = std::span<const StoredField>;

enum class IdSource { kFile, kMapping, kPositions };

bool HasIds(StoredFields fields) {
  return std::ranges::any_of(fields, [](const StoredField& field) { return field.id >= 0 || HasIds(field.children); });
}

const MappedField& Mapped(Mapping mapping, const std::string& name) {
  static const MappedField kUnmapped;
  const auto found =
      std::ranges::find_if(mapping, [&](const MappedField& field) { return std::ranges::contains(field.names, name); });
  return found == mapping.end() ? kUnmapped : *found;
}

class Finder {
 public:
  explicit Finder(IdSource source) : source_(source) {}

  Result<Schema> FindFields(StoredFields stored, Fields wanted, Mapping mapping, bool outermost) const {
    std::unordered_map<int32_t, const StoredField*> by_id;
    for (size_t i = 0; i < stored.size(); ++i) {
      int32_t id = stored[i].id;
      if (source_ == IdSource::kMapping) id = Mapped(mapping, stored[i].name).id;
      if (source_ == IdSource::kPositions && outermost) id = static_cast<int32_t>(i) + 1;
      if (source_ == IdSource::kPositions && !outermost && i < wanted.size()) id = wanted[i].id;
      if (id >= 0) by_id.emplace(id, &stored[i]);
    }
    Schema found;
    for (const Field& field : wanted) {
      const auto match = by_id.find(field.id);
      if (match == by_id.end()) continue;
      const StoredField& column = *match->second;
      Result<DataType> type = FindType(column, field.type, Mapped(mapping, column.name).children);
      if (!type.ok()) return Fail(type.error().kind, "column \"{}\": {}", field.name, type.error().message);
      found.push_back({.id = field.id, .name = column.name, .type = *std::move(type)});
    }
    return found;
  }

 private:
  // A type that does not fit is left for the reader to refuse.
  Result<DataType> FindType(const StoredField& stored, DataType type, Mapping mapping) const {
    if (stored.kind == Kind::kFloat && type.id == TypeId::kDouble) return DataType{TypeId::kFloat, type.nullable};
    if (stored.kind == Kind::kDate && IsTimestamp(type)) return DataType{TypeId::kDate, type.nullable};
    if (type.id == TypeId::kVariant) return type;
    if (stored.kind == Kind::kRow && type.id == TypeId::kRow) {
      type.children = LIMNO_TRY(FindFields(stored.children, type.children, mapping, /*outermost=*/false));
    } else if (stored.kind == Kind::kList && IsNested(type) && type.id != TypeId::kRow) {
      const StoredFields parts = type.id == TypeId::kArray ? stored.children : stored.children[0].children;
      for (size_t i = 0; i < std::min(parts.size(), type.children.size()); ++i) {
        Field& child = type.children[i];
        child.type = LIMNO_TRY(FindType(parts[i], child.type, Mapped(mapping, child.name).children));
      }
    }
    return type;
  }

  IdSource source_;
};

}  // namespace

Result<Schema> FindById(const FileReader& file, Fields wanted, std::span<const MappedField> mapping) {
  const std::vector<StoredField> stored = LIMNO_TRY(file.StoredFields());
  const IdSource otherwise = mapping.empty() ? IdSource::kPositions : IdSource::kMapping;
  const bool has_ids = HasIds(stored);
  return Finder(has_ids ? IdSource::kFile : otherwise)
      .FindFields(stored, wanted, has_ids ? Mapping() : mapping, /*outermost=*/true);
}

}  // namespace limno
