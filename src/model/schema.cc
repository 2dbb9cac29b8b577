#include "model/schema.h"

#include <algorithm>

#include <arrow/extension/parquet_variant.h>
#include <arrow/extension/uuid.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include "base/text.h"
#include "base/try.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using Converter = std::shared_ptr<arrow::DataType> (*)(const DataType&);

arrow::FieldVector ToArrowFields(Fields fields, Converter convert) {
  arrow::FieldVector converted;
  for (const Field& field : fields)
    converted.push_back(arrow::field(field.name, convert(field.type), field.type.nullable));
  return converted;
}

std::shared_ptr<arrow::DataType> ToArrowNested(const DataType& type, Converter convert) {
  const arrow::FieldVector children = ToArrowFields(type.children, convert);
  if (type.id == TypeId::kRow || type.id == TypeId::kVariant) return arrow::struct_(children);
  return type.id == TypeId::kArray ? arrow::list(children[0]) : arrow::map(children[0]->type(), children[1]);
}

arrow::TimeUnit::type UnitOf(const DataType& type) {
  if (type.precision <= 3) return arrow::TimeUnit::MILLI;
  return type.precision <= 6 ? arrow::TimeUnit::MICRO : arrow::TimeUnit::NANO;
}

Result<Schema> FromArrowFields(const arrow::FieldVector& fields);

Result<DataType> FromArrowType(const arrow::DataType& type) {
  using enum TypeId;
  using Arrow = arrow::Type;
  if (arrow::is_decimal(type.id())) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    if (decimal.precision() <= 38 && decimal.scale() >= 0 && decimal.scale() <= decimal.precision()) {
      return DataType{.id = kDecimal, .precision = decimal.precision(), .scale = decimal.scale()};
    }
  }
  switch (type.id()) {
    case Arrow::BOOL:
      return DataType{.id = kBoolean};
    case Arrow::INT8:
      return DataType{.id = kTinyInt};
    case Arrow::UINT8:
    case Arrow::INT16:
      return DataType{.id = kSmallInt};
    case Arrow::UINT16:
    case Arrow::INT32:
      return DataType{.id = kInt};
    case Arrow::UINT32:
    case Arrow::INT64:
      return DataType{.id = kBigInt};
    case Arrow::UINT64:
      return DataType{.id = kDecimal, .precision = 20};
    case Arrow::HALF_FLOAT:
    case Arrow::FLOAT:
      return DataType{.id = kFloat};
    case Arrow::DOUBLE:
      return DataType{.id = kDouble};
    case Arrow::NA:
    case Arrow::STRING:
    case Arrow::LARGE_STRING:
    case Arrow::STRING_VIEW:
      return DataType{.id = kVarChar, .precision = kUnlimitedLength};
    case Arrow::BINARY:
    case Arrow::LARGE_BINARY:
    case Arrow::BINARY_VIEW:
    case Arrow::FIXED_SIZE_BINARY:
      return DataType{.id = kVarBinary, .precision = kUnlimitedLength};
    case Arrow::DATE32:
    case Arrow::DATE64:
      return DataType{.id = kDate};
    case Arrow::TIME32:
    case Arrow::TIME64:
      return DataType{.id = kTime, .precision = 3};
    case Arrow::TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      return DataType{.id = timestamp.timezone().empty() ? kTimestamp : kTimestampTz,
                      .precision = 3 * static_cast<int>(timestamp.unit())};
    }
    case Arrow::LIST:
    case Arrow::LARGE_LIST:
    case Arrow::LIST_VIEW:
    case Arrow::LARGE_LIST_VIEW:
    case Arrow::FIXED_SIZE_LIST:
      return DataType{.id = kArray, .children = LIMNO_TRY(FromArrowFields({type.field(0)->WithName("element")}))};
    case Arrow::MAP: {
      const auto& map = static_cast<const arrow::MapType&>(type);
      const arrow::FieldVector entry{map.key_field()->WithName("key"), map.item_field()->WithName("value")};
      return DataType{.id = kMap, .children = LIMNO_TRY(FromArrowFields(entry))};
    }
    case Arrow::STRUCT:
      return DataType{.id = kRow, .children = LIMNO_TRY(FromArrowFields(type.fields()))};
    case Arrow::DICTIONARY:
      return FromArrowType(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Arrow::RUN_END_ENCODED:
      return FromArrowType(*type.field(1)->type());
    case Arrow::EXTENSION:
      return FromArrowType(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default:
      return Unsupported("no column type holds the Arrow type {}", type.ToString());
  }
}

// Arrow leaves the name of an extension that nobody registered in the field's metadata.
bool IsVariantExtension(const arrow::Field& field) {
  const auto* extension = dynamic_cast<const arrow::ExtensionType*>(field.type().get());
  const std::string name = field.HasMetadata() ? field.metadata()->Get("ARROW:extension:name").ValueOr("") : "";
  return (extension == nullptr ? name : extension->extension_name()) == "arrow.parquet.variant";
}

Result<Schema> FromArrowFields(const arrow::FieldVector& fields) {
  Schema schema;
  for (const auto& field : fields) {
    DataType type = LIMNO_TRY(Naming(std::format("column \"{}\"", field->name()), FromArrowType(*field->type())));
    if (IsVariantExtension(*field)) type = VariantType();
    type.nullable = field->nullable();
    schema.push_back({.name = field->name(), .type = std::move(type)});
  }
  return schema;
}

}  // namespace

bool IsNested(const DataType& type) { return type.id >= TypeId::kArray; }
bool IsText(const DataType& type) { return type.id == TypeId::kChar || type.id == TypeId::kVarChar; }
bool IsVariableWidth(const DataType& type) {
  return (type.id >= TypeId::kChar && type.id <= TypeId::kVarBinary) || type.id == TypeId::kUuid;
}
bool IsTimestamp(const DataType& type) { return type.id == TypeId::kTimestamp || type.id == TypeId::kTimestampTz; }

int64_t TicksPerSecond(const DataType& type) {
  if (type.precision <= 3) return 1'000;
  return type.precision <= 6 || type.id == TypeId::kTime ? 1'000'000 : 1'000'000'000;
}

bool SameValues(const DataType& a, const DataType& b) {
  return a.id == b.id && a.precision == b.precision && a.scale == b.scale &&
         std::ranges::equal(a.children, b.children, [&](const Field& x, const Field& y) {
           return (a.id != TypeId::kRow || x.id == y.id) && x.name == y.name && x.type.nullable == y.type.nullable &&
                  SameValues(x.type, y.type);
         });
}

const Field* FindField(Fields fields, int32_t id) {
  const auto found = std::ranges::find(fields, id, &Field::id);
  return found == fields.end() ? nullptr : &*found;
}

const Field* FindField(Fields fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

Result<size_t> ResolveColumn(Fields fields, std::string_view name, size_t likely) {
  if (likely < fields.size() && fields[likely].name == name) return likely;
  if (const Field* exact = FindField(fields, name)) return exact - fields.data();
  const auto alike = [lower = Lower(name)](const Field& field) { return Lower(field.name) == lower; };
  if (std::ranges::count_if(fields, alike) == 1) return std::ranges::find_if(fields, alike) - fields.begin();
  const std::vector<std::string> names = FieldNames(fields);
  const std::string hint = DidYouMean(name, names);
  return Invalid("there is no column \"{}\"{}", name, hint.empty() ? "; the columns are " + Join(names) : hint);
}

Schema UnionOf(Fields first, Fields second) {
  Schema all(first.begin(), first.end());
  for (const Field& field : second) {
    if (FindField(all, field.id) == nullptr) all.push_back(field);
  }
  return all;
}

std::vector<std::string> FieldNames(Fields fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

std::shared_ptr<arrow::DataType> ToArrow(const DataType& type) {
  using enum TypeId;
  switch (type.id) {
    case kBoolean:
      return arrow::boolean();
    case kTinyInt:
      return arrow::int8();
    case kSmallInt:
      return arrow::int16();
    case kInt:
      return arrow::int32();
    case kBigInt:
      return arrow::int64();
    case kFloat:
      return arrow::float32();
    case kDouble:
      return arrow::float64();
    case kDecimal:
      return arrow::decimal128(type.precision, type.scale);
    case kChar:
    case kVarChar:
      return arrow::utf8();
    case kBinary:
    case kVarBinary:
    case kUuid:
      return arrow::binary();
    case kDate:
      return arrow::date32();
    case kTime:
      return type.precision <= 3 ? arrow::time32(arrow::TimeUnit::MILLI) : arrow::time64(arrow::TimeUnit::MICRO);
    case kTimestamp:
      return arrow::timestamp(UnitOf(type));
    case kTimestampTz:
      return arrow::timestamp(UnitOf(type), "UTC");
    case kArray:
    case kMap:
    case kMultiset:
    case kRow:
    case kVariant:
      return ToArrowNested(type, ToArrow);
  }
  std::unreachable();
}

std::shared_ptr<arrow::Schema> ToArrow(Fields fields) { return arrow::schema(ToArrowFields(fields, ToArrow)); }

std::shared_ptr<arrow::DataType> ToPublicArrow(const DataType& type) {
  if (type.id == TypeId::kUuid) return arrow::extension::uuid();
  if (type.id == TypeId::kVariant) return arrow::extension::variant(ToArrow(type));
  return IsNested(type) ? ToArrowNested(type, ToPublicArrow) : ToArrow(type);
}

std::shared_ptr<arrow::Schema> ToPublicArrow(Fields fields) {
  return arrow::schema(ToArrowFields(fields, ToPublicArrow));
}

Result<Schema> FromArrow(const arrow::Schema& schema) { return FromArrowFields(schema.fields()); }
Result<DataType> FromArrow(const arrow::DataType& type) { return FromArrowType(type); }

}  // namespace limno
