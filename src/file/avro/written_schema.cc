#include "file/avro/written_schema.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/try.h"

namespace limno::avro {
namespace {

// Java takes letters of any script.
bool IsAvroName(std::string_view name) {
  const auto allowed = [](unsigned char c) { return c >= 0x80 || c == '_' || std::isalnum(c) != 0; };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, allowed);
}

class SchemaPrinter {
 public:
  Result<std::string> Print(Fields fields) {
    text_ = R"({"type":"record","name":"record","namespace":"org.apache.paimon.avro.generated")";
    LIMNO_TRY(PrintFields({.id = TypeId::kRow}, fields, "record"));
    return std::move(text_);
  }

 private:
  // The fields are a row's, or the key and the value of a map.
  Status PrintFields(const DataType& parent, Fields fields, const std::string& record) {
    if (fields.empty()) return Unsupported("Avro files cannot store a row without fields");
    text_ += R"(,"fields":[)";
    for (size_t i = 0; i < fields.size(); ++i) {
      const Status printed = PrintField(parent, fields, i, record);
      if (!printed.ok()) return Naming(std::format("column \"{}\"", fields[i].name), printed);
      text_ += i + 1 < fields.size() ? "," : "]}";
    }
    return {};
  }

  Status PrintField(const DataType& parent, Fields fields, size_t i, const std::string& record) {
    const Field& field = fields[i];
    if (!IsAvroName(field.name)) {
      return Invalid("Avro allows only letters, digits and _ in a name, and no digit first; rename it or use Parquet");
    }
    const bool in_row = parent.id == TypeId::kRow;
    const bool nullable = in_row ? field.type.nullable : IsStoredNullable(parent, i);
    text_.append(R"({"name":")").append(field.name).append(R"(","type":)");
    LIMNO_TRY(PrintType(field.type, nullable, record + "_" + field.name));
    text_ += nullable && (in_row || i == 1) ? R"(,"default":null})" : "}";
    return {};
  }

  Status PrintRecord(const DataType& type, std::string record) {
    // The rows `a_b` and `a.b` would otherwise define one name twice.
    while (!records_.insert(record).second) record += '_';
    text_.append(R"({"type":"record","name":")").append(record).append("\"");
    return PrintFields(type, type.children, record);
  }

  Status PrintCollection(const DataType& type, const std::string& record) {
    if (type.id != TypeId::kArray && !IsText(type.children[0].type)) {
      text_ += R"({"type":"array","items":)";
      LIMNO_TRY(PrintRecord(type, record));
      text_ += R"(,"logicalType":"map"})";
      return {};
    }
    const size_t last = type.children.size() - 1;
    text_ += type.id == TypeId::kArray ? R"({"type":"array","items":)" : R"({"type":"map","values":)";
    LIMNO_TRY(PrintType(type.children[last].type, IsStoredNullable(type, last), record));
    text_ += '}';
    return {};
  }

  Status PrintType(const DataType& type, bool nullable, const std::string& record) {
    if (nullable) text_ += R"(["null",)";
    if (IsNested(type)) {
      LIMNO_TRY(type.id == TypeId::kRow ? PrintRecord(type, record) : PrintCollection(type, record));
    } else {
      text_ += LIMNO_TRY(Primitive(type));
    }
    if (nullable) text_ += ']';
    return {};
  }

  static Result<std::string> Primitive(const DataType& type) {
    using enum TypeId;
    if ((IsTimestamp(type) || type.id == kTime) && type.precision > (type.id == kTime ? 3 : 6)) {
      return Unsupported("Avro files cannot store {}, only TIME up to precision 3 and TIMESTAMP up to 6; use Parquet",
                         ToString(type));
    }
    switch (type.id) {
      case kBoolean:
        return R"("boolean")";
      case kTinyInt:
      case kSmallInt:
      case kInt:
        return R"("int")";
      case kBigInt:
        return R"("long")";
      case kFloat:
        return R"("float")";
      case kDouble:
        return R"("double")";
      case kDecimal:
        return std::format(R"({{"type":"bytes","logicalType":"decimal","precision":{},"scale":{}}})", type.precision,
                           type.scale);
      case kDate:
        return R"({"type":"int","logicalType":"date"})";
      case kTime:
        return R"({"type":"int","logicalType":"time-millis"})";
      case kTimestamp:
      case kTimestampTz:
        // Paimon calls the instant "local", which is the reverse of Avro's meaning.
        return std::format(R"({{"type":"long","logicalType":"{}timestamp-{}"}})", type.id == kTimestamp ? "" : "local-",
                           type.precision <= 3 ? "millis" : "micros");
      default:
        return IsText(type) ? R"("string")" : R"("bytes")";
    }
  }

  std::string text_;
  std::set<std::string> records_;
};

}  // namespace

Result<std::string> SchemaJson(Fields fields) { return SchemaPrinter().Print(fields); }

bool IsStoredNullable(const DataType& parent, size_t child) {
  const DataType& type = parent.children[child].type;
  if (parent.id == TypeId::kRow || parent.id == TypeId::kArray) return type.nullable;
  // The keys of Avro's own maps are plain strings. Java declares the counts of a multiset nullable.
  return child == 0 ? type.nullable && !IsText(type) : type.nullable || parent.id == TypeId::kMultiset;
}

}  // namespace limno::avro
