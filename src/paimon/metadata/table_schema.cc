#include "paimon/metadata/table_schema.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/try.h"
#include "model/domain.h"
#include "model/tokens.h"
#include "paimon/metadata/type_json.h"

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

// Java takes off the outer quotes, and knows no escapes.
std::optional<std::string> DefaultOf(const Json& field) {
  if (!field.contains("defaultValue") || !field["defaultValue"].is_string()) return std::nullopt;
  const auto text = field["defaultValue"].get<std::string>();
  return text.size() > 1 && text.starts_with('\'') && text.ends_with('\'') ? text.substr(1, text.size() - 2) : text;
}

Result<Schema> ParseFields(const Json& fields, int depth) {
  Schema schema;
  for (const Json& json : fields) {
    Field field{json.value("id", -1), json.at("name")};
    field.type = LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), ParseTypeJson(json.at("type"), depth)));
    if (json.contains("description") && json["description"].is_string()) field.comment = json["description"];
    if (depth == 0) field.write_default = DefaultOf(json);
    schema.push_back(std::move(field));
  }
  return schema;
}

Json FieldsJson(Fields fields, const Json& previous, int32_t& highest_id);

Json MemberOf(const Json& json, const char* key) { return json.contains(key) ? json[key] : Json(); }

Json TypeJson(const DataType& type, const Json& previous, int32_t& highest_id) {
  const auto named = [&](std::string_view name) { return std::format("{}{}", name, type.nullable ? "" : " NOT NULL"); };
  const auto child = [&](size_t i, const char* key) {
    return TypeJson(type.children[i].type, MemberOf(previous, key), highest_id);
  };
  switch (type.id) {
    case TypeId::kRow:
      return {{"type", named("ROW")}, {"fields", FieldsJson(type.children, MemberOf(previous, "fields"), highest_id)}};
    case TypeId::kArray:
      return {{"type", named("ARRAY")}, {"element", child(0, "element")}};
    case TypeId::kMultiset:
      return {{"type", named("MULTISET")}, {"element", child(0, "element")}};
    case TypeId::kMap:
      return {{"type", named("MAP")}, {"key", child(0, "key")}, {"value", child(1, "value")}};
    default:
      break;
  }
  // A TIME may have been declared finer than it is stored.
  const Result<DataType> before = previous.is_string() ? ParseTypeJson(previous, 0) : type;
  if (!previous.is_string() || !before.ok() || before->id != type.id || before->precision != type.precision ||
      before->scale != type.scale) {
    return ToString(type);
  }
  const auto spelling = previous.get<std::string>();
  return named(spelling.substr(0, spelling.find(" NOT NULL")));
}

Json FieldsJson(Fields fields, const Json& previous, int32_t& highest_id) {
  std::map<int32_t, const Json*> by_id;
  for (const Json& json : previous) by_id[json.at("id")] = &json;
  Json all = Json::array();
  for (const Field& field : fields) {
    highest_id = std::max(highest_id, field.id);
    Json json = by_id.contains(field.id) ? *by_id[field.id] : Json{{"id", field.id}};
    json["name"] = field.name;
    json["type"] = TypeJson(field.type, MemberOf(json, "type"), highest_id);
    if (!field.comment.empty()) json["description"] = field.comment;
    if (field.write_default && field.write_default != DefaultOf(json)) {
      const bool is_bare = IsNumber(field.type) || field.type.id == TypeId::kBoolean;
      json["defaultValue"] = is_bare ? *field.write_default : "'" + *field.write_default + "'";
    }
    all.push_back(std::move(json));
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
  if (FindField(definition.schema, -1) != nullptr) return Corrupt("a column has no id");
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

Result<DataType> ParseTypeJson(std::string_view json) {
  return Catching(ErrorKind::kInvalid, [&] { return ParseTypeJson(Json::parse(json), 0); });
}

Result<TableSchema> ParseSchemaFile(std::string_view json) {
  TableSchema schema = LIMNO_TRY(Catching(ErrorKind::kCorrupt, [&] { return ParseSchemaJson(Json::parse(json)); }));
  schema.fingerprint = std::hash<std::string_view>()(json);
  return schema;
}

std::string ToSchemaFile(const TableSchema& schema, int64_t time_millis, std::string_view previous) {
  int32_t highest_id = schema.highest_field_id;
  Json json = Json::parse(previous);
  json["version"] = kVersion;
  json["id"] = schema.id;
  json["fields"] = FieldsJson(schema.fields, MemberOf(json, "fields"), highest_id);
  json["highestFieldId"] = highest_id;
  json["partitionKeys"] = FieldNames(schema.partition);
  json["primaryKeys"] = schema.primary_key;
  json["options"] = schema.raw_options;
  if (schema.comment) json["comment"] = *schema.comment;
  json["timeMillis"] = time_millis;
  return json.dump(2);
}

}  // namespace limno::paimon
