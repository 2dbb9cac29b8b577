#include "file/avro/stored_schema.h"

#include <algorithm>
#include <array>
#include <map>

#include <nlohmann/json.hpp>

#include "base/try.h"

namespace limno::avro {
namespace {

using Json = nlohmann::json;

constexpr size_t kRememberedSchemas = 4;
constexpr int kMaxDepth = 256;
constexpr int64_t kMaxWeight = 1'000'000;

constexpr std::array<std::string_view, 14> kKindNames{"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                                      "string", "fixed",   "enum", "array", "map",   "record", "union"};

const std::string& Text(const Json& object, std::string_view key) {
  return object.at(key).get_ref<const std::string&>();
}

Error TooComplex() { return Unsupported("the Avro schema has more than {} levels or {} types", kMaxDepth, kMaxWeight); }

class Parser {
 public:
  explicit Parser(std::deque<StoredType>& types) : types_(types) {}

  const StoredType* Parse(const Json& json, std::string_view space, int depth) {
    if (depth > kMaxDepth) throw TooComplex();
    if (json.is_array()) {
      StoredType& type = types_.emplace_back(Kind::kUnion);
      for (const Json& branch : json) AddChild(type, "", Parse(branch, space, depth + 1));
      return &type;
    }
    const std::string& name = json.is_string() ? json.get_ref<const std::string&>() : Text(json, "type");
    const auto kind = static_cast<Kind>(std::ranges::find(kKindNames, name) - kKindNames.begin());
    if (kind > (json.is_string() ? Kind::kString : Kind::kRecord)) return FindNamed(name, space);
    StoredType& type = types_.emplace_back(kind);
    if (kind == Kind::kArray || kind == Kind::kMap) {
      AddChild(type, "", Parse(json.at(kind == Kind::kArray ? "items" : "values"), space, depth + 1));
    } else if (kind >= Kind::kFixed) {
      Define(json, space, depth, type);
    }
    if (kind == Kind::kInt || kind == Kind::kLong) type.integers = 1;
    if (json.contains("logicalType")) Annotate(json, type);
    return &type;
  }

 private:
  static std::string FullName(std::string_view name, std::string_view space) {
    return name.contains('.') ? std::string(name) : std::format("{}.{}", space, name);
  }

  static void AddChild(StoredType& type, std::string name, const StoredType* child) {
    type.depth = std::max(type.depth, child->depth + 1);
    type.weight += child->weight;
    if (type.depth > kMaxDepth || type.weight > kMaxWeight) throw TooComplex();
    type.children.push_back({std::move(name), child});
  }

  static void Annotate(const Json& json, StoredType& type) {
    const std::string& logical = Text(json, "logicalType");
    type.is_date = logical == "date";
    if (logical == "decimal") type.scale = json.value("scale", 0);
    if (logical.ends_with("-millis")) type.ticks_per_second = 1'000;
    if (logical.ends_with("-micros")) type.ticks_per_second = 1'000'000;
    if (logical.ends_with("-nanos")) type.ticks_per_second = 1'000'000'000;
  }

  // The name is known only once the definition ends, so that no type can contain itself.
  void Define(const Json& json, std::string_view space, int depth, StoredType& type) {
    const auto own = json.find("namespace");
    if (own != json.end() && own->is_string()) space = own->get_ref<const std::string&>();
    const std::string name = FullName(Text(json, "name"), space);
    if (type.kind == Kind::kFixed) {
      type.size = json.at("size").get<int32_t>();
      if (type.size < 0) throw Corrupt("the Avro type {} has a negative size", name);
    } else if (type.kind == Kind::kRecord) {
      const std::string_view inner = std::string_view(name).substr(0, name.rfind('.'));
      for (const Json& field : json.at("fields")) {
        const char* key = field.contains("iceberg-field-name") ? "iceberg-field-name" : "name";
        AddChild(type, Text(field, key), Parse(field.at("type"), inner, depth + 1));
        type.children.back().id = field.value("field-id", -1);
        type.integers += type.children.back().type->integers;
      }
      if (std::ranges::any_of(type.children, [](const StoredChild& field) { return field.type->integers == 0; })) {
        type.integers = 0;
      }
    }
    named_[name] = &type;
  }

  const StoredType* FindNamed(std::string_view name, std::string_view space) const {
    auto found = named_.find(FullName(name, space));
    if (found == named_.end()) found = named_.find(FullName(name, ""));
    if (found == named_.end()) throw Unsupported("the Avro type \"{}\" is unknown or contains itself", name);
    return found->second;
  }

  std::deque<StoredType>& types_;
  std::map<std::string, const StoredType*> named_;
};

StoredField Describe(const StoredChild& child) {
  using Shape = StoredField::Kind;
  const int branch = ValueBranch(*child.type);
  const StoredType& type = branch < 0 ? *child.type : *child.type->children[branch].type;
  StoredField field{child.name, child.id};
  if (type.kind == Kind::kFloat) field.kind = Shape::kFloat;
  if (type.is_date) field.kind = Shape::kDate;
  if (type.kind == Kind::kRecord) field.kind = Shape::kRow;
  if (type.kind == Kind::kArray || type.kind == Kind::kMap) field.kind = Shape::kList;
  if (type.kind == Kind::kRecord || type.kind == Kind::kArray) field.children = DescribeFields(type);
  if (type.kind == Kind::kMap) {
    field.children.push_back({.kind = Shape::kRow, .children = {StoredField{}, Describe(type.children[0])}});
  }
  return field;
}

}  // namespace

int ValueBranch(const StoredType& type) {
  if (type.kind != Kind::kUnion || type.children.size() != 2) return -1;
  if (type.children[0].type->kind == Kind::kNull) return 1;
  return type.children[1].type->kind == Kind::kNull ? 0 : -1;
}

std::vector<StoredField> DescribeFields(const StoredType& record) {
  std::vector<StoredField> fields;
  fields.reserve(record.children.size());
  for (const StoredChild& child : record.children) fields.push_back(Describe(child));
  return fields;
}

std::string_view KindName(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

const StoredChild* FindStored(const StoredType& record, const Field& field) {
  const auto found = std::ranges::find(record.children, field.name, &StoredChild::name);
  return found == record.children.end() ? nullptr : &*found;
}

StoredSchema::StoredSchema(std::string_view json) {
  try {
    root_ = Parser(types_).Parse(Json::parse(json), "", 0);
  } catch (const Json::exception& exception) {
    throw Corrupt("the Avro schema is damaged: {}", exception.what());
  }
  if (root_->kind != Kind::kRecord) throw Unsupported("the Avro file holds {}, not records", KindName(root_->kind));
}

std::shared_ptr<const StoredSchema> ParseStoredSchema(std::string_view json) {
  using Known = std::pair<std::string, std::shared_ptr<const StoredSchema>>;
  thread_local std::deque<Known> recent;
  const auto found = std::ranges::find(recent, json, &Known::first);
  if (found != recent.end()) return found->second;
  recent.emplace_front(json, std::make_shared<StoredSchema>(json));
  if (recent.size() > kRememberedSchemas) recent.pop_back();
  return recent.front().second;
}

}  // namespace limno::avro
