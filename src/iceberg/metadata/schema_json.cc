#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "iceberg/metadata/json.h"
#include "model/tokens.h"
#include "model/value_text.h"
#include "model/variant/type.h"

namespace limno::iceberg {
namespace {

using enum TypeId;
using ForeignTypes = std::map<int32_t, std::string>;

struct Primitive {
  std::string_view name;
  TypeId id;
  int32_t precision = 0;
};

constexpr auto kPrimitives = std::to_array<Primitive>({
    {"boolean", kBoolean},
    {"int", kInt},
    {"long", kBigInt},
    {"float", kFloat},
    {"double", kDouble},
    {"date", kDate},
    {"time", kTime, 6},
    {"timestamp", kTimestamp, 6},
    {"timestamptz", kTimestampTz, 6},
    {"timestamp_ns", kTimestamp, 9},
    {"timestamptz_ns", kTimestampTz, 9},
    {"string", kVarChar, kUnlimitedLength},
    {"binary", kVarBinary, kUnlimitedLength},
    {"uuid", kUuid},
});

constexpr std::array kDefaults{std::pair("initial-default", &Field::initial_default),
                               std::pair("write-default", &Field::write_default)};

constexpr std::string_view kHexPrefix = "\\x";

bool IsBytes(const DataType& type) { return type.id == kBinary || type.id == kVarBinary; }

Result<DataType> ParsePrimitive(const std::string& name) {
  const auto plain = std::ranges::find(kPrimitives, name, &Primitive::name);
  if (plain != kPrimitives.end()) return DataType{.id = plain->id, .precision = plain->precision};
  if (name == "variant") return VariantType();
  if (name.starts_with("decimal(") && name.ends_with(')')) return ParseType(name);
  if (constexpr std::string_view kStart = "fixed["; name.starts_with(kStart) && name.ends_with(']')) {
    return ParseType(std::format("BINARY({})", name.substr(kStart.size(), name.size() - kStart.size() - 1)));
  }
  return Unsupported("the type {} is not supported", Excerpt(name));
}

std::optional<DataType> StandIn(std::string_view name) {
  if (name == "unknown") return DataType{.id = kVarChar, .precision = kUnlimitedLength};
  if (name.starts_with("geometry") || name.starts_with("geography"))
    return DataType{.id = kVarBinary, .precision = kUnlimitedLength};
  return std::nullopt;
}

Result<std::optional<std::string>> ParseDefault(const Json* json, const DataType& type, bool only_null) {
  if (json == nullptr) return std::nullopt;
  std::string text = json->is_string() ? json->get<std::string>() : json->dump();
  const auto refuse = [&] { return Unsupported("its default {} is not supported", Excerpt(json->dump())); };
  if (only_null || json->is_structured()) return refuse();
  if (IsBytes(type)) {
    if (std::string bytes; !AppendFromHex(bytes, text)) return refuse();
    text.insert(0, kHexPrefix);
  }
  const Result<Value> value = ParseValue(text, type);
  if (!value.ok()) return refuse();
  return FormatValue(*value, type);
}

// Iceberg's JSON for a value, as Limno spells it. Where a row leaves out a field, that field's own default counts.
Result<Json> Respelled(const Json& json, const DataType& type, std::optional<std::string> Field::* own_default) {
  if (json.is_null()) return Json();
  if (!IsNested(type) || type.id == kVariant)
    return Json(LIMNO_TRY(ParseDefault(&json, type, type.id == kVariant)).value_or(""));
  const auto child = [&](const Json& part, size_t i) { return Respelled(part, type.children[i].type, own_default); };
  const auto keys = json.is_object() ? Elements(json, "keys") : std::span<const Json>();
  if (type.id == kArray ? !json.is_array() : !json.is_object() || keys.size() != Elements(json, "values").size()) {
    return Unsupported("its default {} is not supported", Excerpt(json.dump()));
  }
  Json spelled = type.id == kArray ? Json::array() : Json::object();
  for (size_t i = 0; type.id == kArray && i < json.size(); ++i) spelled.push_back(LIMNO_TRY(child(json[i], 0)));
  for (size_t i = 0; i < keys.size(); ++i) {
    const Json key = LIMNO_TRY(child(keys[i], 0));
    spelled[key.is_string() ? key.get<std::string>() : key.dump()] = LIMNO_TRY(child(json["values"][i], 1));
  }
  for (size_t i = 0; type.id == kRow && i < type.children.size(); ++i) {
    const Field& field = type.children[i];
    const std::optional<std::string>& text = field.*own_default;
    if (const auto given = json.find(std::to_string(field.id)); given != json.end()) {
      spelled[field.name] = LIMNO_TRY(child(*given, i));
    } else {
      spelled[field.name] = !text ? Json() : (IsNested(field.type) ? Json::parse(*text) : Json(*text));
    }
  }
  return spelled;
}

Json DefaultJson(const std::string& given, const DataType& type) {
  const Result<Value> value = ParseValue(given, type);
  if (!value.ok()) throw std::runtime_error(value.error().message);
  std::string text = FormatValue(*value, type);
  if (type.id == kBoolean || type.id == kInt || type.id == kBigInt) return Json::parse(text);
  // By way of the text, a float keeps its shortest spelling.
  if (type.id == kFloat || type.id == kDouble) return std::get<double>(*ParseValue(text, {.id = kDouble}));
  if (IsBytes(type)) return text.substr(kHexPrefix.size());
  if (type.id == kTimestampTz) text.replace(text.size() - 1, 1, "+00:00");
  return text;
}

class SchemaParser {
 public:
  Result<Schema> ParseFields(const Json& row, int depth) {
    Schema fields;
    for (const Json& json : Required(row, "fields")) {
      const auto name = Get<std::string>(json, "name");
      fields.push_back(LIMNO_TRY(Naming(std::format("column \"{}\"", name), ParseField(name, json, depth))));
    }
    return fields;
  }

  ForeignTypes foreign_types;
  std::map<int32_t, Properties> nested_defaults;

 private:
  Result<Field> ParseField(const std::string& name, const Json& json, int depth) {
    Field field = LIMNO_TRY(
        ParseTyped(Get<int32_t>(json, "id"), name, Required(json, "type"), Get<bool>(json, "required"), depth));
    const bool only_null = foreign_types.contains(field.id) || field.type.id == kVariant;
    field.comment = Find<std::string>(json, "doc").value_or("");
    for (const auto& [key, member] : kDefaults) {
      const Json* given = Member(json, key);
      if (given == nullptr || only_null || !IsNested(field.type)) {
        field.*member = LIMNO_TRY(ParseDefault(given, field.type, only_null));
        continue;
      }
      field.*member = LIMNO_TRY(Respelled(*given, field.type, member)).dump();
      nested_defaults[field.id][key] = given->dump();
    }
    return field;
  }

  Result<Field> ParseTyped(int32_t id, const std::string& name, const Json& type, bool required, int depth) {
    if (!ids_.insert(id).second) return Corrupt("two fields have the id {}", id);
    Field field{.id = id, .name = name};
    if (!type.is_string()) {
      field.type = LIMNO_TRY(ParseNested(type, depth + 1));
    } else if (const std::string spelling = Lower(type.get<std::string>()); auto stand_in = StandIn(spelling)) {
      field.type = *std::move(stand_in);
      foreign_types[id] = type.get<std::string>();
    } else {
      field.type = LIMNO_TRY(ParsePrimitive(spelling));
    }
    field.type.nullable = !required;
    return field;
  }

  Result<DataType> ParseNested(const Json& json, int depth) {
    if (depth > kMaxNesting) return Unsupported("types nest more than {} deep", kMaxNesting);
    const auto kind = Get<std::string>(json, "type");
    if (kind == "struct") return DataType{.id = kRow, .children = LIMNO_TRY(ParseFields(json, depth))};
    if (kind != "list" && kind != "map") return Unsupported("the type {} is not supported", Excerpt(kind));
    DataType type{.id = kind == "list" ? kArray : kMap};
    for (const std::string& name : SplitList(type.id == kArray ? "element" : "key, value")) {
      const auto id = Get<int32_t>(json, (name + "-id").c_str());
      const bool required = name == "key" || Get<bool>(json, (name + "-required").c_str());
      type.children.push_back(LIMNO_TRY(ParseTyped(id, name, Required(json, name.c_str()), required, depth)));
    }
    return type;
  }

  std::set<int32_t> ids_;
};

Json RowJson(Fields fields, const TableSchema& schema);

Json TypeJson(const Field& field, const TableSchema& schema) {
  const DataType& type = field.type;
  if (const auto foreign = schema.foreign_types.find(field.id); foreign != schema.foreign_types.end())
    return foreign->second;
  if (type.id == kVariant) return "variant";
  if (type.id == kRow) return RowJson(type.children, schema);
  if (type.id == kDecimal) return std::format("decimal({}, {})", type.precision, type.scale);
  if (type.id == kBinary) return std::format("fixed[{}]", type.precision);
  if (IsNested(type)) {
    Json json{{"type", type.id == kArray ? "list" : "map"}};
    for (const Field& child : type.children) {
      json[child.name] = TypeJson(child, schema);
      json[child.name + "-id"] = child.id;
      if (child.name != "key") json[child.name + "-required"] = !child.type.nullable;
    }
    return json;
  }
  for (const Primitive& primitive : kPrimitives) {
    if (primitive.id == type.id && (!IsTimestamp(type) || primitive.precision == type.precision)) return primitive.name;
  }
  throw std::runtime_error("Iceberg has no type " + limno::ToString(type));
}

Json RowJson(Fields fields, const TableSchema& schema) {
  const auto convert = [&](const Field& field) {
    Json json{{"id", field.id}, {"name", field.name}, {"required", !field.type.nullable}};
    json["type"] = TypeJson(field, schema);
    if (!field.comment.empty()) json["doc"] = field.comment;
    for (const auto& [key, member] : kDefaults) {
      const std::optional<std::string>& text = field.*member;
      if (!text) continue;
      json[key] = IsNested(field.type) ? Json::parse(schema.nested_defaults.at(field.id).at(key))
                                       : DefaultJson(*text, field.type);
    }
    return json;
  };
  return {{"type", "struct"}, {"fields", ArrayOf(fields, convert)}};
}

std::vector<MappedField> ParseMapping(std::span<const Json> fields) {
  std::vector<MappedField> mapping;
  for (const Json& json : fields) {
    MappedField& field = mapping.emplace_back(Find<int32_t>(json, "field-id").value_or(-1));
    for (const Json& name : Elements(json, "names")) field.names.push_back(name.get<std::string>());
    field.children = ParseMapping(Elements(json, "fields"));
  }
  return mapping;
}

Json MappingJson(std::span<const MappedField> mapping) {
  return ArrayOf(mapping, [](const MappedField& field) {
    Json json = Json::object();
    json["names"] = field.names;
    if (field.id >= 0) json["field-id"] = field.id;
    if (!field.children.empty()) json["fields"] = MappingJson(field.children);
    return json;
  });
}

}  // namespace

Json ParseJson(std::string_view text) {
  // Copying and printing a value recurse.
  constexpr int kMaxDepth = 4 * kMaxNesting;
  bool quoted = false;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted) depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    if (depth > kMaxDepth) throw std::runtime_error(std::format("JSON nests more than {} deep", kMaxDepth));
  }
  return Json::parse(text);
}

Result<TableSchema> ParseSchemaJson(const Json& json) {
  SchemaParser parser;
  TableSchema schema{.id = Find<int32_t>(json, "schema-id").value_or(0)};
  schema.fields = LIMNO_TRY(parser.ParseFields(json, 0));
  schema.foreign_types = std::move(parser.foreign_types);
  schema.nested_defaults = std::move(parser.nested_defaults);
  for (const Json& id : Elements(json, "identifier-field-ids")) {
    if (FindNested(schema.fields, schema.identifier_ids.emplace_back(id.get<int32_t>())) == nullptr) {
      return Corrupt("schema {} lacks its identifier field {}", schema.id, schema.identifier_ids.back());
    }
  }
  return schema;
}

Json SchemaJson(const TableSchema& schema) {
  Json json = RowJson(schema.fields, schema);
  json["schema-id"] = schema.id;
  if (!schema.identifier_ids.empty()) json["identifier-field-ids"] = schema.identifier_ids;
  return json;
}

std::string ToJson(const TableSchema& schema) { return SchemaJson(schema).dump(); }
std::string ToJson(std::span<const MappedField> mapping) { return MappingJson(mapping).dump(); }

Result<std::vector<MappedField>> NameMappingOf(const TableMetadata& metadata) {
  const auto text = metadata.properties.find(kNameMappingKey);
  if (text == metadata.properties.end()) return std::vector<MappedField>();
  const auto parse = [&]() -> Result<std::vector<MappedField>> {
    const Json json = ParseJson(text->second);
    return ParseMapping(json.get_ref<const Json::array_t&>());
  };
  return Naming(kNameMappingKey, Catching(ErrorKind::kCorrupt, parse));
}

}  // namespace limno::iceberg
