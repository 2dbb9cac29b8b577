#include "file/parquet/stored_schema.h"

#include <arrow/type.h>
#include <parquet/schema.h>

#include "base/try.h"
#include "file/iceberg_dialect.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using Physical = parquet::Type;

struct Primitive {
  Physical::type physical;
  std::shared_ptr<const LogicalType> logical = LogicalType::None();
  int length = -1;
};

Primitive PrimitiveOf(const DataType& type, Dialect dialect) {
  using Unit = LogicalType::TimeUnit;
  switch (type.id) {
    case TypeId::kBoolean:
      return {Physical::BOOLEAN};
    case TypeId::kTinyInt:
      return {Physical::INT32, LogicalType::Int(8, true)};
    case TypeId::kSmallInt:
      return {Physical::INT32, LogicalType::Int(16, true)};
    case TypeId::kInt:
      return {Physical::INT32};
    case TypeId::kBigInt:
      return {Physical::INT64};
    case TypeId::kFloat:
      return {Physical::FLOAT};
    case TypeId::kDouble:
      return {Physical::DOUBLE};
    case TypeId::kDecimal: {
      const auto logical = LogicalType::Decimal(type.precision, type.scale);
      if (type.precision <= 18) return {type.precision <= 9 ? Physical::INT32 : Physical::INT64, logical};
      return {Physical::FIXED_LEN_BYTE_ARRAY, logical, arrow::DecimalType::DecimalSize(type.precision)};
    }
    case TypeId::kDate:
      return {Physical::INT32, LogicalType::Date()};
    case TypeId::kUuid:
      return {Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::UUID(), kUuidBytes};
    case TypeId::kBinary:
      if (dialect == Dialect::kPaimon) return {Physical::BYTE_ARRAY};
      return {Physical::FIXED_LEN_BYTE_ARRAY, LogicalType::None(), type.precision};
    case TypeId::kTime:
      if (type.precision > 3) return {Physical::INT64, LogicalType::Time(false, Unit::MICROS)};
      return {Physical::INT32, LogicalType::Time(true, Unit::MILLIS)};
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      if (type.precision > 6 && dialect == Dialect::kPaimon) return {Physical::INT96};
      if (type.precision > 6)
        return {Physical::INT64, LogicalType::Timestamp(type.id == TypeId::kTimestampTz, Unit::NANOS)};
      return {Physical::INT64, LogicalType::Timestamp(type.id == TypeId::kTimestampTz,
                                                      type.precision <= 3 ? Unit::MILLIS : Unit::MICROS, false, true)};
    default:
      return {Physical::BYTE_ARRAY, IsText(type) ? LogicalType::String() : LogicalType::None()};
  }
}

// Java Paimon needs an id on every field, and numbers those of a variant by themselves.
void NumberByPosition(DataType& type) {
  for (int32_t id = 0; Field& child : type.children) {
    child.id = id++;
    NumberByPosition(child.type);
  }
}

// `owner` is the id of the nearest named field, and `depth` the number of collections since it.
NodePtr ToNode(const std::string& name, const DataType& type, bool optional, int32_t id, int32_t owner, int depth,
               Dialect dialect) {
  const bool iceberg = dialect == Dialect::kIceberg;
  const Repetition::type repetition = optional ? Repetition::OPTIONAL : Repetition::REQUIRED;
  if (!IsNested(type)) {
    const Primitive stored = PrimitiveOf(type, dialect);
    return parquet::schema::PrimitiveNode::Make(name, repetition, stored.logical, stored.physical, stored.length, id);
  }
  if (iceberg && type.children.empty())
    throw Unsupported("column \"{}\": Parquet cannot store a row without fields", name);
  if (type.id == TypeId::kVariant) {
    DataType parts = VariantsAsRows(type);
    NumberByPosition(parts);
    return ToNode(name, parts, optional, id, owner, depth, dialect);
  }
  const std::vector<std::string> names =
      iceberg ? EscapedNames(type.children, /*ascii=*/false) : FieldNames(type.children);
  parquet::schema::NodeVector children;
  for (const Field& child : type.children) {
    const std::string& child_name = names[children.size()];
    if (type.id == TypeId::kRow) {
      children.push_back(ToNode(child_name, child.type, child.type.nullable, child.id, child.id, 0, dialect));
    } else {
      const bool is_key = type.id != TypeId::kArray && children.empty();
      const int32_t child_id = iceberg ? child.id : CollectionChildId(type, children.size(), owner, depth + 1);
      children.push_back(
          ToNode(child_name, child.type, child.type.nullable && !is_key, child_id, owner, depth + 1, dialect));
    }
  }
  if (type.id == TypeId::kRow) {
    return GroupNode::Make(name, repetition, children, iceberg && IsVariant(type) ? LogicalType::Variant() : nullptr,
                           id);
  }
  const bool is_list = type.id == TypeId::kArray;
  return GroupNode::Make(name, repetition,
                         {GroupNode::Make(is_list ? "list" : "key_value", Repetition::REPEATED, children)},
                         is_list ? LogicalType::List() : LogicalType::Map(), id);
}

StoredField Describe(const parquet::schema::Node& node) {
  using Kind = StoredField::Kind;
  StoredField field{node.name(), node.field_id()};
  if (const auto* group = dynamic_cast<const GroupNode*>(&node)) {
    const bool is_list = group->field_count() == 1 && group->field(0)->is_repeated();
    field.kind = is_list ? Kind::kList : Kind::kRow;
    field.children = is_list ? std::vector{Describe(ElementOf(*group->field(0)))} : DescribeParquetFields(node);
  } else if (node.logical_type()->is_date()) {
    field.kind = Kind::kDate;
  } else if (static_cast<const parquet::schema::PrimitiveNode&>(node).physical_type() == Physical::FLOAT) {
    field.kind = Kind::kFloat;
  }
  return field;
}

}  // namespace

NodePtr ToParquetSchema(Fields fields, Dialect dialect) {
  const DataType root{.id = TypeId::kRow, .children = {fields.begin(), fields.end()}};
  return ToNode(dialect == Dialect::kIceberg ? "table" : "paimon_schema", root, false, -1, -1, 0, dialect);
}

// Old writers left out the group between a list and its elements.
const parquet::schema::Node& ElementOf(const parquet::schema::Node& repeated) {
  const parquet::schema::Node* element = &repeated;
  const auto* group = dynamic_cast<const GroupNode*>(element);
  const bool wraps = group != nullptr && group->field_count() == 1 && !group->field(0)->is_repeated() &&
                     group->name() != "array" && !group->name().ends_with("_tuple");
  if (wraps) element = group->field(0).get();
  return *element;
}

std::vector<StoredField> DescribeParquetFields(const parquet::schema::Node& group) {
  const auto& row = static_cast<const GroupNode&>(group);
  std::vector<StoredField> fields;
  fields.reserve(row.field_count());
  for (int i = 0; i < row.field_count(); ++i) fields.push_back(Describe(*row.field(i)));
  return fields;
}

}  // namespace limno
