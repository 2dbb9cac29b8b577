#include "file/iceberg_dialect.h"

#include <set>

#include "base/try.h"
#include "model/characters.h"

namespace limno {
namespace {

std::string Escaped(std::string_view name, bool ascii) {
  std::string escaped = name.empty() || IsDigit(name[0]) ? "_" : "";
  for (const char c : name) {
    const auto byte = static_cast<uint8_t>(c);
    const bool allowed = IsLetter(c) || IsDigit(c) || c == '_' || (byte >= 0x80 && !ascii);
    escaped += allowed ? std::string(1, c) : std::format("_x{:X}", byte);
  }
  return escaped;
}

}  // namespace

bool IsVariant(const DataType& type) {
  const Schema& parts = type.children;
  return type.id == TypeId::kRow && parts.size() == 2 && parts[0].id < 0 && parts[0].name == "metadata" &&
         parts[1].id < 0 && parts[1].name == "value";
}

Result<Schema> AsIcebergStores(Fields fields) {
  Schema stored(fields.begin(), fields.end());
  for (Field& field : stored) {
    DataType& type = field.type;
    if ((type.id == TypeId::kTime || IsTimestamp(type)) && type.precision <= 3) {
      return Unsupported("column \"{}\": Iceberg's files have no milliseconds, so they cannot store {}", field.name,
                         ToString(type));
    }
    type.children = LIMNO_TRY(AsIcebergStores(type.children));
    if (type.id == TypeId::kVariant) type.id = TypeId::kRow;
    if (type.id == TypeId::kMultiset) type.id = TypeId::kMap;
    if (type.id == TypeId::kMap) type.children[0].type.nullable = false;
    if (IsVariant(type)) type.children[0].type.nullable = type.children[1].type.nullable = false;
  }
  return stored;
}

int32_t FixedLength(const DataType& type) {
  if (type.id == TypeId::kUuid) return kUuidBytes;
  return type.id == TypeId::kBinary ? type.precision : 0;
}

Error WrongLength(std::string_view column, const DataType& type, int64_t length) {
  return Invalid("column \"{}\" is {}, so each value must have exactly {} bytes, but one has {}", column,
                 ToString(type), FixedLength(type), length);
}

std::vector<std::string> EscapedNames(Fields fields, bool ascii) {
  std::vector<std::string> names = FieldNames(fields);
  std::set<std::string> taken(names.begin(), names.end());
  for (std::string& name : names) {
    std::string escaped = Escaped(name, ascii);
    if (escaped == name) continue;
    while (!taken.insert(escaped).second) escaped += '_';
    name = std::move(escaped);
  }
  return names;
}

}  // namespace limno
