#include <format>
#include <set>

#include <arrow/type.h>
#include <nlohmann/json.hpp>

#include "file/avro/written_schema.h"
#include "file/iceberg_dialect.h"

namespace limno::avro {
namespace {

using Json = nlohmann::ordered_json;
using enum TypeId;

class SchemaBuilder {
 public:
  Json Record(Fields fields, const std::string& name) {
    Json record{{"type", "record"}, {"name", Unique(name)}, {"fields", Json::array()}};
    const std::vector<std::string> names = EscapedNames(fields, /*ascii=*/true);
    for (size_t i = 0; i < fields.size(); ++i) {
      Json field{{"name", names[i]}, {"type", Declared(fields[i])}};
      if (fields[i].type.nullable) field["default"] = nullptr;
      if (names[i] != fields[i].name) field["iceberg-field-name"] = fields[i].name;
      if (fields[i].id >= 0) field["field-id"] = fields[i].id;
      record["fields"].push_back(std::move(field));
    }
    return record;
  }

 private:
  // Each named type is defined where it is used, as some readers cannot follow a reference to one.
  std::string Unique(std::string name) {
    std::erase(name, '-');
    while (!names_.insert(name).second) name += '_';
    return name;
  }

  Json Declared(const Field& field) {
    Json type = IsNested(field.type) ? Nested(field) : Primitive(field);
    return field.type.nullable ? Json::array({"null", std::move(type)}) : type;
  }

  Json Nested(const Field& field) {
    const Schema& children = field.type.children;
    if (field.type.id == kRow) {
      Json record = Record(children, std::format("r{}", field.id));
      if (IsVariant(field.type)) record["logicalType"] = "variant";
      return record;
    }
    if (field.type.id == kArray)
      return {{"type", "array"}, {"items", Declared(children[0])}, {"element-id", children[0].id}};
    if (IsText(children[0].type)) {
      return {
          {"type", "map"}, {"values", Declared(children[1])}, {"key-id", children[0].id}, {"value-id", children[1].id}};
    }
    const std::string entry = std::format("k{}_v{}", children[0].id, children[1].id);
    return {{"type", "array"}, {"items", Record(children, entry)}, {"logicalType", "map"}};
  }

  Json Fixed(const Field& field) {
    const DataType& type = field.type;
    Json fixed{{"type", "fixed"}, {"name", Unique(std::format("f{}", field.id))}, {"size", IcebergFixedSize(type)}};
    if (type.id == kUuid) fixed["logicalType"] = "uuid";
    if (type.id == kDecimal)
      fixed.update(Json{{"logicalType", "decimal"}, {"precision", type.precision}, {"scale", type.scale}});
    return fixed;
  }

  Json Primitive(const Field& field) {
    switch (field.type.id) {
      case kBoolean:
        return "boolean";
      case kTinyInt:
      case kSmallInt:
      case kInt:
        return "int";
      case kBigInt:
        return "long";
      case kFloat:
        return "float";
      case kDouble:
        return "double";
      case kDecimal:
      case kBinary:
      case kUuid:
        return Fixed(field);
      case kDate:
        return {{"type", "int"}, {"logicalType", "date"}};
      case kTime:
        return {{"type", "long"}, {"logicalType", "time-micros"}};
      case kTimestamp:
      case kTimestampTz:
        return {{"type", "long"},
                {"logicalType", field.type.precision <= 6 ? "timestamp-micros" : "timestamp-nanos"},
                {"adjust-to-utc", field.type.id == kTimestampTz}};
      default:
        return IsText(field.type) ? "string" : "bytes";
    }
  }

  std::set<std::string> names_;
};

}  // namespace

std::string IcebergSchemaJson(Fields fields, const std::string& root_name) {
  return SchemaBuilder().Record(fields, root_name).dump();
}

int32_t IcebergFixedSize(const DataType& type) {
  return type.id == kDecimal ? arrow::DecimalType::DecimalSize(type.precision) : FixedLength(type);
}

}  // namespace limno::avro
