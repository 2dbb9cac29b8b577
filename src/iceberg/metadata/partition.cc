#include "iceberg/metadata/partition.h"

#include <bit>

#include "base/try.h"
#include "model/characters.h"
#include "model/field_path.h"
#include "model/number_bytes.h"

namespace limno::iceberg {
namespace {

// What file systems allow in a name.
constexpr size_t kMaxNameBytes = 255;

template <typename T>
void AppendOrdered(std::string& key, T number) {
  key += BytesIn(std::byteswap(number));
  key[key.size() - sizeof number] ^= '\x80';
}

// As Java's `URLEncoder`.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (IsLetter(c) || IsDigit(c) || std::string_view(".-*_ ").contains(c)) {
      escaped += c == ' ' ? '+' : c;
    } else {
      escaped += std::format("%{:02X}", static_cast<uint8_t>(c));
    }
  }
  return escaped;
}

// Directory names carry no meaning, so a long one is cut, though not inside an escape.
std::string Shortened(std::string name) {
  if (name.size() > kMaxNameBytes) name.resize(std::min(name.find('%', kMaxNameBytes - 2), kMaxNameBytes));
  return name;
}

}  // namespace

Result<Schema> PartitionFields(const TableMetadata& metadata, const PartitionSpec& spec) {
  Schema fields;
  for (const PartitionField& field : spec.fields) {
    const Transform::Kind kind = field.transform.kind;
    const TableSchema* schema = metadata.SchemaWith(field.source_id);
    const auto ancestry = AncestryOf(schema == nullptr ? Fields() : schema->fields, field.source_id);
    if (ancestry.empty() && (kind == Transform::Kind::kIdentity || kind == Transform::Kind::kTruncate)) {
      return Corrupt("the partition field \"{}\" comes from the column with the id {}, which no schema has", field.name,
                     field.source_id);
    }
    const DataType source = ancestry.empty() ? DataType{.id = TypeId::kInt} : ancestry[0]->type;
    DataType type = ResultType(field.transform, source);
    if (IsNested(type)) return Corrupt("the partition field \"{}\" comes from a nested column", field.name);
    fields.push_back({.id = field.id, .name = field.name, .type = std::move(type)});
  }
  return fields;
}

std::string PartitionKey(int32_t spec_id, std::span<const Value> values) {
  std::string key;
  AppendOrdered(key, spec_id);
  for (const Value& value : values) {
    key += static_cast<char>(value.index());
    if (const auto* count = std::get_if<int64_t>(&value)) {
      AppendOrdered(key, *count);
    } else if (const auto* real = std::get_if<double>(&value)) {
      AppendOrdered(key, OrderedBits(*real));
    } else if (const auto* unscaled = std::get_if<Int128>(&value)) {
      AppendOrdered(key, *unscaled);
    } else if (const auto* bytes = std::get_if<std::string>(&value)) {
      // Two zeros end a string, so a zero inside it is followed by a one.
      for (const char byte : *bytes) {
        key += byte;
        if (byte == '\0') key += '\1';
      }
      key.append(2, '\0');
    }
  }
  return key;
}

std::string PartitionPath(const PartitionSpec& spec, Fields partition_fields, std::span<const Value> values) {
  std::string path;
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    if (i > 0) path += '/';
    path +=
        Shortened(Escaped(field.name) + "=" + Escaped(HumanText(field.transform, partition_fields[i].type, values[i])));
  }
  return path;
}

}  // namespace limno::iceberg
