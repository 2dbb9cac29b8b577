#include "file/orc/stored_schema.h"

#include <algorithm>

#include "base/try.h"
#include "file/file_format.h"

namespace limno {
namespace {

orc::TypeKind KindOf(const DataType& type) {
  using enum TypeId;
  switch (type.id) {
    case kBoolean:
      return orc::BOOLEAN;
    case kTinyInt:
      return orc::BYTE;
    case kSmallInt:
      return orc::SHORT;
    case kInt:
    case kTime:
      return orc::INT;
    case kBigInt:
      return orc::LONG;
    case kFloat:
      return orc::FLOAT;
    case kDouble:
      return orc::DOUBLE;
    case kDecimal:
      return orc::DECIMAL;
    case kChar:
      return orc::STRING;
    case kVarChar:
      return type.precision == kUnlimitedLength ? orc::STRING : orc::VARCHAR;
    case kBinary:
    case kVarBinary:
      return orc::BINARY;
    case kDate:
      return orc::DATE;
    case kTimestamp:
      return orc::TIMESTAMP;
    case kTimestampTz:
      return orc::TIMESTAMP_INSTANT;
    case kArray:
      return orc::LIST;
    case kMap:
    case kMultiset:
      return orc::MAP;
    case kRow:
      return orc::STRUCT;
  }
  std::unreachable();
}

std::unique_ptr<orc::Type> WithId(std::unique_ptr<orc::Type> type, int32_t id) {
  type->setAttribute("paimon.id", std::to_string(id));
  return type;
}

// `owner` is the id of the nearest named field, and `depth` the number of collections since it.
std::unique_ptr<orc::Type> ToOrcType(const DataType& type, int32_t owner, int depth) {
  const auto child = [&](size_t i) {
    return WithId(ToOrcType(type.children[i].type, owner, depth + 1), CollectionChildId(type, i, owner, depth + 1));
  };
  switch (const orc::TypeKind kind = KindOf(type)) {
    case orc::DECIMAL:
      return orc::createDecimalType(type.precision, type.scale);
    case orc::VARCHAR:
      return orc::createCharType(kind, type.precision);
    case orc::LIST:
      return orc::createListType(child(0));
    case orc::MAP:
      return orc::createMapType(child(0), child(1));
    case orc::STRUCT:
      return ToOrcSchema(type.children);
    default:
      return orc::createPrimitiveType(kind);
  }
}

Status CheckReadable(const orc::Type& stored, const DataType& type) {
  if (!HoldsValuesOf(stored, type)) {
    return Corrupt("the stored ORC {} cannot be read as {}", stored.toString(), ToString(type));
  }
  if (type.id == TypeId::kRow) return CheckOrcReadable(stored, type.children);
  for (size_t i = 0; i < type.children.size(); ++i)
    LIMNO_TRY(CheckReadable(*stored.getSubtype(i), type.children[i].type));
  return {};
}

}  // namespace

std::unique_ptr<orc::Type> ToOrcSchema(Fields fields) {
  std::unique_ptr<orc::Type> row = orc::createStructType();
  for (const Field& field : fields)
    row->addStructField(field.name, WithId(ToOrcType(field.type, field.id, 0), field.id));
  return row;
}

std::optional<uint64_t> FindOrcField(const orc::Type& row, std::string_view name) {
  for (uint64_t i = 0; i < row.getSubtypeCount(); ++i) {
    if (row.getFieldName(i) == name) return i;
  }
  return std::nullopt;
}

bool HoldsValuesOf(const orc::Type& stored, const DataType& type) {
  const orc::TypeKind kind = stored.getKind();
  const orc::TypeKind wanted = KindOf(type);
  if (IsVariableWidth(type)) {
    return kind == orc::STRING || kind == orc::VARCHAR || kind == orc::CHAR || kind == orc::BINARY;
  }
  if (IsTimestamp(type)) return kind == orc::TIMESTAMP || kind == orc::TIMESTAMP_INSTANT;
  if (wanted >= orc::BYTE && wanted <= orc::LONG) return kind >= orc::BYTE && kind <= wanted;
  if (kind != wanted) return false;
  if (kind == orc::DECIMAL) return stored.getPrecision() > 0 && std::cmp_equal(stored.getScale(), type.scale);
  return kind == orc::STRUCT || stored.getSubtypeCount() == type.children.size();
}

Status CheckOrcReadable(const orc::Type& row, Fields fields) {
  for (const Field& field : fields) {
    const std::optional<uint64_t> position = FindOrcField(row, field.name);
    const Status checked = position ? CheckReadable(*row.getSubtype(*position), field.type) : Status();
    if (!checked.ok()) return Naming(std::format("column \"{}\"", field.name), checked);
  }
  return {};
}

bool UsesType(Fields fields, TypeId id) {
  return std::ranges::any_of(
      fields, [=](const Field& field) { return field.type.id == id || UsesType(field.type.children, id); });
}

}  // namespace limno
