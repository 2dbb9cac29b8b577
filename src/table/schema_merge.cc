#include "table/schema_merge.h"

#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "model/convert.h"
#include "model/domain.h"
#include "model/nested.h"
#include "model/widen.h"
#include "table/definition.h"

namespace limno {
namespace {

using enum TypeId;

// The children of a type that can grow: a map's keys and the parts of a variant cannot.
std::span<Field> GrowingParts(DataType& type) {
  if (type.id == kRow || type.id == kArray) return type.children;
  return type.id == kMap ? std::span(type.children).last(1) : std::span<Field>();
}

const Field* Match(Fields fields, std::string_view name) {
  if (const Field* exact = FindField(fields, name)) return exact;
  const Result<size_t> position = ResolveColumn(fields, name);
  return position.ok() ? &fields[*position] : nullptr;
}

// Calls `visit(field, the input's)` for each of `fields` that the input has.
void ForEachMatch(std::span<Field> fields, Fields input, const std::function<void(Field&, const Field&)>& visit) {
  for (const Field& given : input) {
    if (const Field* field = Match(fields, given.name)) visit(fields[field - fields.data()], given);
  }
}

void MakeNullable(DataType& type) {
  type.nullable = true;
  for (Field& part : GrowingParts(type)) MakeNullable(part.type);
}

void AddFields(DataType& type, const DataType& input) {
  if (type.id != input.id) return;
  ForEachMatch(GrowingParts(type), input.children,
               [](Field& field, const Field& given) { AddFields(field.type, given.type); });
  if (type.id != kRow) return;
  Schema added;
  for (const Field& given : input.children) {
    if (Match(type.children, given.name) != nullptr) continue;
    MakeNullable(added.emplace_back(Field{.name = given.name, .type = given.type}).type);
  }
  type.children.append_range(added);
}

void Adopt(DataType& type, const std::optional<DataType>& wider, bool iceberg) {
  if (!wider) return;
  const bool promotion = (type.id == kDecimal && wider->scale == type.scale) || IsReal(type) || IsInteger(*wider);
  if (promotion || !iceberg) type = *wider;
}

void WidenAlike(DataType& type, const DataType& input, bool iceberg) {
  // Arrow's strings have no length, so only their values can tell.
  const bool alike = type.id == input.id || (IsInteger(type) && IsInteger(input)) || (IsReal(type) && IsReal(input));
  if (!alike || IsVariableWidth(type)) return;
  if (!IsNested(type)) return Adopt(type, WiderType(type, input), iceberg);
  ForEachMatch(GrowingParts(type), input.children,
               [&](Field& field, const Field& given) { WidenAlike(field.type, given.type, iceberg); });
}

void Loosen(DataType& type) {
  for (Field& part : GrowingParts(type)) Loosen(part.type);
  if (IsNested(type) || type.id == kUuid) return;
  type = {IsVariableWidth(type) && !IsText(type) ? kVarBinary : kVarChar, type.nullable, kUnlimitedLength};
}

bool Fits(const Column& values, DataType type, const Context& context) {
  type.nullable = true;
  return ConvertColumn(values, {.type = std::move(type)}, [](int64_t /*row*/) { return ""; }, context).ok();
}

Status Fit(DataType& type, const DataType& input, const Column& values, bool iceberg, const Context& context) {
  if (!IsNested(type)) {
    if (Fits(values, type, context)) return {};
    const DataType unlimited{.id = IsText(type) ? kVarChar : kVarBinary, .precision = kUnlimitedLength};
    Adopt(
        type,
        type.id == kDecimal ? WiderDecimal(type, *values) : WiderType(type, IsVariableWidth(type) ? unlimited : input),
        iceberg);
    return {};
  }
  for (Field& part : GrowingParts(type)) {
    Column inner = type.id == kRow ? values : LIMNO_TRY(Flatten(values, context)).elements;
    if (type.id != kArray) inner = LIMNO_TRY(Masked(FieldOf(*inner, &part - type.children.data()), *inner, context));
    const Field* given = Match(input.children, part.name);
    LIMNO_TRY(Fit(part.type, given == nullptr ? DataType() : given->type, inner, iceberg, context));
  }
  return {};
}

void CollectChanges(Fields table, Fields wanted, const std::string& parent, std::vector<TableChange>& changes) {
  for (const Field& field : wanted) {
    const std::string path = parent.empty() ? field.name : parent + '.' + field.name;
    const Field* present = FindField(table, field.name);
    if (present == nullptr) {
      changes.emplace_back(AddColumn{parent, field});
    } else if (IsNested(field.type) && field.type.id == present->type.id) {
      CollectChanges(present->type.children, field.type.children, path, changes);
    } else if (const std::optional<DataType> wider = WiderType(present->type, field.type)) {
      changes.emplace_back(RetypeColumn{path, *wider});
    }
  }
}

}  // namespace

SchemaMerge::SchemaMerge(TableDefinition table)
    : table_(std::move(table)), iceberg_(table_.format == "iceberg"), schema_(table_.schema) {}

// Paimon hashes these columns and names directories after them.
bool SchemaMerge::IsFixed(const Field& column) const {
  const auto bucket_key = table_.options.find("bucket-key");
  const bool hashed =
      bucket_key != table_.options.end() && std::ranges::contains(SplitList(bucket_key->second), column.name);
  return !iceberg_ && (hashed || std::ranges::contains(table_.primary_key, column.name) ||
                       std::ranges::contains(table_.partition_by, column.name));
}

Status SchemaMerge::Add(Fields input) {
  DataType row{.id = kRow, .children = std::move(schema_)};
  AddFields(row, {.id = kRow, .children = {input.begin(), input.end()}});
  schema_ = std::move(row.children);
  return CheckFields(schema_);
}

void SchemaMerge::Widen(Fields input) {
  ForEachMatch(schema_, input, [&](Field& column, const Field& given) {
    if (!IsFixed(column)) WidenAlike(column.type, given.type, iceberg_);
  });
}

Schema SchemaMerge::Loosened() const {
  Schema loose = schema_;
  for (Field& column : loose) {
    if (!IsFixed(column)) Loosen(column.type);
  }
  return loose;
}

Status SchemaMerge::WidenToFit(const Batch& rows, Fields input, const Context& context) {
  for (const Field& given : input) {
    const Field* column = Match(schema_, given.name);
    if (column == nullptr || IsFixed(*column)) continue;
    const size_t position = column - schema_.data();
    LIMNO_TRY(Fit(schema_[position].type, given.type, rows.columns[position], iceberg_, context));
  }
  return {};
}

std::vector<TableChange> SchemaMerge::ChangesOf(Fields table) const {
  std::vector<TableChange> changes;
  CollectChanges(table, schema_, "", changes);
  return changes;
}

Status SchemaMerge::Apply(const std::function<Result<TableDefinition>()>& definition,
                          const std::function<Status(const std::vector<TableChange>&)>& alter) const {
  if (!changed()) return {};
  for (DataType seen{.id = kRow, .children = LIMNO_TRY(definition()).schema};;) {
    const std::vector<TableChange> changes = ChangesOf(seen.children);
    Status altered = changes.empty() ? Status() : alter(changes);
    if (altered.ok()) return altered;
    DataType now{.id = kRow, .children = LIMNO_TRY(definition()).schema};
    if (SameValues(seen, now)) return altered;
    seen = std::move(now);
  }
}

}  // namespace limno
