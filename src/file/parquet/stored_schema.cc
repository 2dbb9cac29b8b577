#include "file/parquet/stored_schema.h"

#include <arrow/type.h>
#include <parquet/schema.h>

#include "file/file_format.h"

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

Primitive PrimitiveOf(const DataType& type) {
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
    case TypeId::kTime:
      return {Physical::INT32, LogicalType::Time(true, Unit::MILLIS)};
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      if (type.precision > 6) return {Physical::INT96};
      return {Physical::INT64, LogicalType::Timestamp(type.id == TypeId::kTimestampTz,
                                                      type.precision <= 3 ? Unit::MILLIS : Unit::MICROS, false, true)};
    default:
      return {Physical::BYTE_ARRAY, IsText(type) ? LogicalType::String() : LogicalType::None()};
  }
}

// `owner` is the id of the nearest named field, and `depth` the number of collections since it.
NodePtr ToNode(const Field& field, bool optional, int32_t id, int32_t owner, int depth) {
  const DataType& type = field.type;
  const Repetition::type repetition = optional ? Repetition::OPTIONAL : Repetition::REQUIRED;
  if (!IsNested(type)) {
    const Primitive stored = PrimitiveOf(type);
    return parquet::schema::PrimitiveNode::Make(field.name, repetition, stored.logical, stored.physical, stored.length,
                                                id);
  }
  parquet::schema::NodeVector children;
  for (const Field& child : type.children) {
    if (type.id == TypeId::kRow) {
      children.push_back(ToNode(child, child.type.nullable, child.id, child.id, 0));
    } else {
      const bool is_key = type.id != TypeId::kArray && children.empty();
      const int32_t child_id = CollectionChildId(type, children.size(), owner, depth + 1);
      children.push_back(ToNode(child, child.type.nullable && !is_key, child_id, owner, depth + 1));
    }
  }
  if (type.id == TypeId::kRow) return GroupNode::Make(field.name, repetition, children, nullptr, id);
  const bool is_list = type.id == TypeId::kArray;
  return GroupNode::Make(field.name, repetition,
                         {GroupNode::Make(is_list ? "list" : "key_value", Repetition::REPEATED, children)},
                         is_list ? LogicalType::List() : LogicalType::Map(), id);
}

}  // namespace

NodePtr ToParquetSchema(Fields fields) {
  const Field root{.name = "paimon_schema", .type = {.id = TypeId::kRow, .children = {fields.begin(), fields.end()}}};
  return ToNode(root, false, -1, -1, 0);
}

}  // namespace limno
