#include "file/orc/stored_schema.h"

#include <algorithm>

#include "base/text.h"
#include "file/iceberg_dialect.h"
#include "file/shapes.h"
#include "file/throwing.h"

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
      return orc::INT;
    case kTime:
      return type.precision <= 3 ? orc::INT : orc::LONG;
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
    case kUuid:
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
    case kVariant:
      return orc::STRUCT;
  }
  std::unreachable();
}

void SetIcebergAttributes(const Field& field, orc::Type& stored) {
  const DataType& type = field.type;
  if (field.id < 0) return;
  stored.setAttribute("iceberg.id", std::to_string(field.id));
  stored.setAttribute("iceberg.required", type.nullable ? "false" : "true");
  if (type.id == TypeId::kBigInt) stored.setAttribute("iceberg.long-type", "LONG");
  if (type.id == TypeId::kTime) stored.setAttribute("iceberg.long-type", "TIME");
  if (IsTimestamp(type)) stored.setAttribute("iceberg.timestamp-unit", type.precision <= 6 ? "MICROS" : "NANOS");
  if (type.id == TypeId::kVarBinary) stored.setAttribute("iceberg.binary-type", "BINARY");
  if (type.id == TypeId::kUuid) stored.setAttribute("iceberg.binary-type", "UUID");
  if (type.id == TypeId::kBinary) {
    stored.setAttribute("iceberg.binary-type", "FIXED").setAttribute("iceberg.length", std::to_string(type.precision));
  }
  if (IsVariant(type)) stored.setAttribute("iceberg.struct-type", "VARIANT");
}

std::unique_ptr<orc::Type> Labelled(std::unique_ptr<orc::Type> stored, const Field& field, int32_t paimon_id,
                                    const FileOptions& options) {
  if (options.dialect == Dialect::kIceberg) {
    SetIcebergAttributes(field, *stored);
    if (const std::optional<Shape> shape = ShapeOf(options, field.id)) {
      stored->setAttribute("iceberg.binary-type", shape->is_geography ? "GEOGRAPHY" : "GEOMETRY");
    }
  } else {
    stored->setAttribute("paimon.id", std::to_string(paimon_id));
  }
  return stored;
}

// `owner` is the id of the nearest named field, and `depth` the number of collections since it.
std::unique_ptr<orc::Type> ToOrcType(const DataType& type, int32_t owner, int depth, const FileOptions& options) {
  const auto child = [&](size_t i) {
    return Labelled(ToOrcType(type.children[i].type, owner, depth + 1, options), type.children[i],
                    CollectionChildId(type, i, owner, depth + 1), options);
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
      return ToOrcSchema(type.children, options);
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

std::unique_ptr<orc::Type> ToOrcSchema(Fields fields, const FileOptions& options) {
  std::unique_ptr<orc::Type> row = orc::createStructType();
  for (const Field& field : fields)
    row->addStructField(field.name, Labelled(ToOrcType(field.type, field.id, 0, options), field, field.id, options));
  return row;
}

std::vector<StoredField> DescribeOrcFields(const orc::Type& parent) {
  using Kind = StoredField::Kind;
  std::vector<StoredField> fields(parent.getSubtypeCount());
  for (size_t i = 0; i < fields.size(); ++i) {
    const orc::Type& stored = *parent.getSubtype(i);
    StoredField& field = fields[i];
    if (parent.getKind() == orc::STRUCT) field.name = parent.getFieldName(i);
    if (stored.hasAttributeKey("iceberg.id")) {
      field.id = static_cast<int32_t>(OrThrow(ParseInteger(stored.getAttributeValue("iceberg.id"))));
    }
    field.children = DescribeOrcFields(stored);
    const orc::TypeKind kind = stored.getKind();
    if (kind == orc::FLOAT) field.kind = Kind::kFloat;
    if (kind == orc::DATE) field.kind = Kind::kDate;
    if (kind == orc::STRUCT) field.kind = Kind::kRow;
    if (kind == orc::MAP) field.children = {{.kind = Kind::kRow, .children = std::move(field.children)}};
    if ((kind == orc::LIST || kind == orc::MAP) && !field.children.empty()) field.kind = Kind::kList;
  }
  return fields;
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
