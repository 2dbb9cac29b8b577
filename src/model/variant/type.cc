#include "model/variant/type.h"

#include <algorithm>

#include "base/try.h"

namespace limno {
namespace {

using enum TypeId;

Field Bytes(std::string_view name, bool nullable) {
  return {.name = std::string(name), .type = {.id = kVarBinary, .nullable = nullable, .precision = kUnlimitedLength}};
}

Result<DataType> GroupOf(const DataType& shape);

Result<DataType> TypedOf(DataType shape) {
  if (shape.id == kMap || shape.id == kMultiset || shape.id == kTime || shape.id == kUuid) {
    return Unsupported("a variant cannot be shredded as {}", ToString(shape));
  }
  if (IsTimestamp(shape)) return DataType{.id = shape.id, .precision = 6};
  if (IsVariableWidth(shape))
    return DataType{.id = IsText(shape) ? kVarChar : kVarBinary, .precision = kUnlimitedLength};
  shape.nullable = true;
  for (Field& child : shape.children) child.type = LIMNO_TRY(GroupOf(child.type));
  return shape;
}

Result<DataType> GroupOf(const DataType& shape) {
  DataType group{.id = kRow, .nullable = false, .children = {Bytes(kVariantValue, /*nullable=*/true)}};
  if (shape.id == kVariant || (shape.id == kRow && shape.children.empty())) return group;
  group.children.push_back({.name = std::string(kVariantTypedValue), .type = LIMNO_TRY(TypedOf(shape))});
  return group;
}

}  // namespace

DataType VariantType() {
  return {.id = kVariant,
          .children = {Bytes(kVariantMetadata, /*nullable=*/false), Bytes(kVariantValue, /*nullable=*/false)}};
}

bool HasVariant(const DataType& type) {
  return type.id == kVariant || std::ranges::any_of(type.children, HasVariant, &Field::type);
}

DataType VariantsAsRows(DataType type) {
  if (type.id == kVariant) type.id = kRow;
  for (Field& child : type.children) child.type = VariantsAsRows(std::move(child.type));
  return type;
}

Result<DataType> ShreddedType(const DataType& shape) {
  Schema parts = LIMNO_TRY(GroupOf(shape)).children;
  if (parts.size() == 1) return VariantType();
  parts.insert(parts.begin(), Bytes(kVariantMetadata, /*nullable=*/false));
  return DataType{.id = kVariant, .children = std::move(parts)};
}

const DataType* TypedPart(const DataType& group) {
  const Field* typed = FindField(group.children, kVariantTypedValue);
  return typed == nullptr ? nullptr : &typed->type;
}

}  // namespace limno
