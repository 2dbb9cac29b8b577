#include "file/parquet/stored_variants.h"

#include <parquet/schema.h>

#include "base/try.h"
#include "file/parquet/stored_schema.h"
#include "model/tokens.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using enum TypeId;
using parquet::LogicalType;
using parquet::schema::GroupNode;
using parquet::schema::Node;
using Physical = parquet::Type;

const Node* ChildOf(const Node& node, std::string_view name) {
  const auto* group = dynamic_cast<const GroupNode*>(&node);
  const int index = group == nullptr ? -1 : group->FieldIndex(std::string(name));
  return index < 0 ? nullptr : group->field(index).get();
}

// The repeated node of a list or a map, or null.
const Node* EntriesOf(const Node& node) {
  const auto* group = dynamic_cast<const GroupNode*>(&node);
  return group != nullptr && group->field_count() == 1 && group->field(0)->is_repeated() ? group->field(0).get()
                                                                                         : nullptr;
}

DataType ScalarOf(const parquet::schema::PrimitiveNode& leaf) {
  const LogicalType& logical = *leaf.logical_type();
  const Physical::type physical = leaf.physical_type();
  if (const auto* decimal = dynamic_cast<const parquet::DecimalLogicalType*>(&logical);
      decimal != nullptr && decimal->precision() <= 38) {
    return {.id = kDecimal, .precision = decimal->precision(), .scale = decimal->scale()};
  }
  if (const auto* timestamp = dynamic_cast<const parquet::TimestampLogicalType*>(&logical)) {
    return {.id = timestamp->is_adjusted_to_utc() ? kTimestampTz : kTimestamp,
            .precision = timestamp->time_unit() == LogicalType::TimeUnit::NANOS ? 9 : 6};
  }
  if (logical.is_date()) return {.id = kDate};
  if (logical.is_time()) return {.id = kTime, .precision = physical == Physical::INT32 ? 3 : 6};
  if (logical.is_UUID()) return {.id = kUuid};
  if (logical.is_string()) return {.id = kVarChar, .precision = kUnlimitedLength};
  if (logical.is_none() || (logical.is_int() && logical.sort_order() == parquet::SortOrder::SIGNED)) {
    if (physical == Physical::BOOLEAN) return {.id = kBoolean};
    if (physical == Physical::INT32) return {.id = kInt};
    if (physical == Physical::INT64) return {.id = kBigInt};
    if (physical == Physical::INT96) return {.id = kTimestamp, .precision = 6};
    if (physical == Physical::FLOAT) return {.id = kFloat};
    if (physical == Physical::DOUBLE) return {.id = kDouble};
    if (physical == Physical::BYTE_ARRAY) return {.id = kVarBinary, .precision = kUnlimitedLength};
  }
  throw Unsupported("column {}: a variant has no values of the type {} ({})", leaf.path()->ToDotString(),
                    parquet::TypeToString(physical), logical.ToString());
}

// A `value` that the file lacks reads as null.
DataType GroupOf(const Node& group, int depth) {
  if (depth > kMaxNesting) throw Unsupported("a variant is shredded more than {} levels deep", kMaxNesting);
  DataType parts{.id = kRow, .children = {VariantType().children[1]}};
  parts.children[0].type.nullable = true;
  const Node* typed = ChildOf(group, kVariantTypedValue);
  if (typed == nullptr) {
    if (ChildOf(group, kVariantValue) != nullptr) return parts;
    throw Corrupt("column {} is a part of a variant, but has no value", group.path()->ToDotString());
  }
  DataType type{.id = kRow};
  if (typed->is_primitive()) {
    type = ScalarOf(static_cast<const parquet::schema::PrimitiveNode&>(*typed));
  } else if (const Node* entries = EntriesOf(*typed)) {
    type = {.id = kArray, .children = {{.name = "element", .type = GroupOf(ElementOf(*entries), depth + 1)}}};
  } else {
    const auto& members = static_cast<const GroupNode&>(*typed);
    for (int i = 0; i < members.field_count(); ++i) {
      type.children.push_back({.name = members.field(i)->name(), .type = GroupOf(*members.field(i), depth + 1)});
    }
  }
  parts.children.push_back({.name = std::string(kVariantTypedValue), .type = std::move(type)});
  return parts;
}

}  // namespace

DataType WithStoredVariants(DataType type, const Node& stored) {
  if (type.id == kVariant) {
    const DataType parts = GroupOf(stored, 0);
    if (ChildOf(stored, kVariantMetadata) == nullptr) {
      throw Corrupt("column {} is a variant, but has no metadata", stored.path()->ToDotString());
    }
    if (TypedPart(parts) != nullptr) type.children = {type.children[0], parts.children[0], parts.children[1]};
    return type;
  }
  const Node* entries = EntriesOf(stored);
  for (Field& child : type.children) {
    const Node* node = nullptr;
    if (type.id == kRow) {
      node = ChildOf(stored, child.name);
    } else if (entries != nullptr) {
      node = type.id == kArray ? &ElementOf(*entries) : ChildOf(*entries, child.name);
    }
    if (node != nullptr) child.type = WithStoredVariants(std::move(child.type), *node);
  }
  return type;
}

}  // namespace limno
