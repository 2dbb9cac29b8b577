#include "paimon/metadata/table_schema.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/try.h"
#include "model/tokens.h"

namespace limno::paimon {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 3;

Result<Schema> ParseFields(const Json& fields, int depth);

Result<DataType> ParseTypeJson(const Json& json, int depth) {
  if (json.is_string()) {
    DataType type = LIMNO_TRY(ParseType(json.get<std::string>()));
    // Paimon stores milliseconds, whatever the precision.
    if (type.id == TypeId::kTime) type.precision = std::min(type.precision, 3);
    return type;
  }
  if (depth > kMaxNesting) return Unsupported("types nest more than {} deep", kMaxNesting);
  const auto name = json.at("type").get<std::string>();
  DataType type{.nullable = !name.ends_with("NOT NULL")};
  const auto add_child = [&](const char* child, const char* key) -> Status {
    type.children.push_back({.name = child, .type = LIMNO_TRY(ParseTypeJson(json.at(key), depth + 1))});
    return {};
  };
  if (name.starts_with("ROW")) {
    type.id = TypeId::kRow;
    type.children = LIMNO_TRY(ParseFields(json.at("fields"), depth + 1));
  } else if (name.starts_with("ARRAY")) {
    type.id = TypeId::kArray;
    LIMNO_TRY(add_child("element", "element"));
  } else if (name.starts_with("MAP")) {
    type.id = TypeId::kMap;
    LIMNO_TRY(add_child("key", "key"));
    LIMNO_TRY(add_child("value", "value"));
  } else if (name.starts_with("MULTISET")) {
    type.id = TypeId::kMultiset;
    LIMNO_TRY(add_child("key", "element"));
    type.children.push_back({.name = "value", .type = {.id = TypeId::kInt, .nullable = false}});
  } else {
    return Unsupported("the type {} is not supported", name);
  }
  return type;
}

Result<Schema> ParseFields(const Json& fields, int depth) {
  Schema schema;
  for (const Json& json : fields) {
    Field field{json.at("id"), json.at("name")};
    field.type = LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), ParseTypeJson(json.at("type"), depth)));
    if (json.contains("description") && json["description"].is_string()) field.comment = json["description"];
    schema.push_back(std::move(field));
  }
  return schema;
}

Json FieldsJson(Fields fields, int32_t& highest_id);

Json TypeJson(const DataType& type, int32_t& highest_id) {
  const auto named = [&](std::string_view name) { return std::format("{}{}", name, type.nullable ? "" : " NOT NULL"); };
  const auto child = [&](size_t i) { return TypeJson(type.children[i].type, highest_id); };
  switch (type.id) {
    case TypeId::kRow:
      return {{"type", named("ROW")}, {"fields", FieldsJson(type.children, highest_id)}};
    case TypeId::kArray:
      return {{"type", named("ARRAY")}, {"element", child(0)}};
    case TypeId::kMultiset:
      return {{"type", named("MULTISET")}, {"element", child(0)}};
    case TypeId::kMap:
      return {{"type", named("MAP")}, {"key", child(0)}, {"value", child(1)}};
    default:
      return ToString(type);
  }
}

Json FieldsJson(Fields fields, int32_t& highest_id) {
  Json all = Json::array();
  for (const Field& field : fields) {
    highest_id = std::max(highest_id, field.id);
    all.push_back({{"id", field.id}, {"name", field.name}, {"type", TypeJson(field.type, highest_id)}});
    if (!field.comment.empty()) all.back()["description"] = field.comment;
  }
  return all;
}

Result<Schema> Select(Fields fields, std::span<const std::string> names, std::string_view role) {
  Schema selected;
  for (const std::string& name : names) {
    const Field* field = FindField(fields, name);
    if (field == nullptr) {
      return Invalid("{}: there is no column \"{}\"{}", role, name, DidYouMean(name, FieldNames(fields)));
    }
    if (FindField(selected, name) != nullptr) return Invalid("{}: column \"{}\" is named twice", role, name);
    if (IsNested(field->type)) {
      return Unsupported("{}: column \"{}\" has the nested type {}", role, name, ToString(field->type));
    }
    selected.push_back(*field);
  }
  return selected;
}

Result<TableSchema> ParseSchemaJson(const Json& json) {
  const int version = json.value("version", 1);
  if (version > kVersion) return Unsupported("schema version {} is newer than Limno knows", version);
  TableDefinition definition{LIMNO_TRY(ParseFields(json.at("fields"), 0)), json.at("primaryKeys"),
                             json.at("partitionKeys"), json.at("options").get<RawOptions>()};
  if (version < 2) definition.options.emplace("bucket", "1");
  if (version < 3) definition.options.emplace("file.format", "orc");
  TableSchema schema = LIMNO_TRY(ResolveSchema(json.at("id"), std::move(definition)));
  if (json.contains("comment") && json["comment"].is_string()) schema.comment = json["comment"];
  schema.highest_field_id = json.value("highestFieldId", -1);
  schema.time_millis = json.value("timeMillis", int64_t{0});
  return schema;
}

}  // namespace

FileOptions TableSchema::file_options() const {
  return {options.codec, static_cast<int>(options.zstd_level), options.block_bytes, options.orc_legacy_instants};
}

TableDefinition TableSchema::definition() const { return {fields, primary_key, FieldNames(partition), raw_options}; }

Result<TableSchema> ResolveSchema(int64_t id, TableDefinition definition) {
  TableSchema schema{id, std::move(definition.schema), definition.primary_key, std::move(definition.options)};
  schema.options = LIMNO_TRY(ParseOptions(schema.raw_options, schema.keyed()));
  for (Field& field : schema.fields) {
    if (std::ranges::contains(schema.primary_key, field.name)) field.type.nullable = false;
  }
  schema.partition = LIMNO_TRY(Select(schema.fields, definition.partition_by, "partition key"));
  schema.key = LIMNO_TRY(Select(schema.fields, schema.primary_key, "primary key"));
  std::erase_if(schema.key, [&](const Field& field) { return FindField(schema.partition, field.id) != nullptr; });
  if (schema.keyed() && schema.key.empty()) {
    return Invalid("the primary key has only partition columns, so each partition could hold only one row");
  }
  schema.bucket_key = LIMNO_TRY(Select(schema.fields, SplitList(schema.options.bucket_key), "option bucket-key"));
  if (schema.bucket_key.empty() || schema.dynamic_buckets()) {
    schema.bucket_key = schema.keyed() ? schema.key : schema.fields;
  }
  schema.sequence_fields =
      LIMNO_TRY(Select(schema.fields, SplitList(schema.options.sequence_field), "option sequence.field"));
  return schema;
}

Result<TableSchema> ParseSchemaFile(std::string_view json) {
  TableSchema schema = LIMNO_TRY(Catching(ErrorKind::kCorrupt, [&] { return ParseSchemaJson(Json::parse(json)); }));
  schema.fingerprint = std::hash<std::string_view>()(json);
  return schema;
}

std::string ToSchemaFile(const TableSchema& schema, int64_t time_millis) {
  int32_t highest_id = schema.highest_field_id;
  Json json{{"version", kVersion}, {"id", schema.id}, {"fields", FieldsJson(schema.fields, highest_id)}};
  json["highestFieldId"] = highest_id;
  json["partitionKeys"] = FieldNames(schema.partition);
  json["primaryKeys"] = schema.primary_key;
  json["options"] = schema.raw_options;
  if (schema.comment) json["comment"] = *schema.comment;
  json["timeMillis"] = time_millis;
  return json.dump(2);
}

}  // namespace limno::paimon
