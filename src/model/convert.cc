#include "model/convert.h"

#include <algorithm>
#include <optional>

#include <arrow/record_batch.h>
#include <arrow/type_traits.h>

#include "model/buffers.h"
#include "model/convert_values.h"
#include "model/json_cells.h"
#include "model/nested.h"
#include "model/plain_layout.h"
#include "model/value_text.h"
#include "model/variant/cells.h"
#include "model/variant/encoding.h"
#include "model/variant/json.h"
#include "model/variant/type.h"

namespace limno {
namespace {

/// Where the values of a column, or of a field within one, stand in the user's data.
struct Site {
  std::string path;
  RowNamer name_row;

  Error Whole(const Error& error) const { return Fail(error.kind, "column \"{}\": {}", path, error.message); }
  Error operator()(int64_t row, const Error& error) const {
    return Fail(error.kind, "{}, {}", name_row(row), Whole(error).message);
  }
  Site Within(const Field& field) const { return {path + "." + field.name, name_row}; }

  template <typename T>
  Result<T> Name(Result<T> result) const {
    return result.ok() ? std::move(result) : Whole(result.error());
  }
};

/// For each field, its position among those `given`.
Result<std::vector<std::optional<size_t>>> MatchNames(const arrow::FieldVector& given, Fields fields) {
  std::vector<std::optional<size_t>> positions(fields.size());
  for (size_t i = 0; i < given.size(); ++i) {
    const size_t field = LIMNO_TRY(ResolveColumn(fields, given[i]->name(), i));
    if (positions[field]) return Invalid("column \"{}\" is given twice", fields[field].name);
    positions[field] = i;
  }
  for (size_t field = 0; field < fields.size(); ++field) {
    if (!positions[field] && !fields[field].type.nullable && !fields[field].write_default) {
      return Invalid("column \"{}\" is missing, but it is {}", fields[field].name, ToString(fields[field].type));
    }
  }
  return positions;
}

/// `rows` is the struct that `column` is a field of, if any. Beside its nulls, the column may hold anything.
Result<Column> Convert(const Column& column, const arrow::ArrayData* rows, const DataType& type, const Site& site,
                       const Context& context);

Result<Column> ConvertRow(const arrow::ArrayData& rows, const DataType& type, const Site& site,
                          const Context& context) {
  const auto positions = LIMNO_TRY(site.Name(MatchNames(rows.type->fields(), type.children)));
  std::vector<Column> children;
  for (size_t i = 0; i < positions.size(); ++i) {
    const Field& field = type.children[i];
    children.push_back(
        LIMNO_TRY(positions[i] ? Convert(FieldOf(rows, *positions[i]), &rows, field.type, site.Within(field), context)
                               : RepeatText(field.write_default, field.type, rows.length, context)));
  }
  return Assemble(rows, ToArrow(type), nullptr, std::move(children), context);
}

Result<Column> ConvertList(const Column& column, const DataType& type, const Site& site, const Context& context) {
  const Lists lists = LIMNO_TRY(site.Name(Flatten(column, context)));
  const Site inner{site.path, [&](int64_t element) { return site.name_row(lists.RowOf(element)); }};
  const Field& first = type.children[0];
  if (type.id == TypeId::kArray) {
    const Column elements = LIMNO_TRY(Convert(lists.elements, nullptr, first.type, inner.Within(first), context));
    return Assemble(*column, ToArrow(type), lists.offsets, {elements}, context);
  }
  DataType key_type = first.type;
  key_type.nullable = false;
  const Field& value = type.children[1];
  const arrow::ArrayData& entries = *lists.elements;
  const Column given_keys = LIMNO_TRY(site.Name(PlainLayout(FieldOf(entries, 0), context)));
  const Column keys = LIMNO_TRY(
      Convert(LIMNO_TRY(Masked(given_keys, entries, context)), nullptr, key_type, inner.Within(first), context));
  const Column values = LIMNO_TRY(Convert(FieldOf(entries, 1), nullptr, value.type, inner.Within(value), context));
  return AssembleMap(*column, ToArrow(type), lists, {keys, values}, context);
}

Status CheckVariants(const arrow::ArrayData& column, const Site& site) {
  const variant::Cells cells(column);
  int64_t row = 0;
  const Status checked = Catching(ErrorKind::kInvalid, [&] {
    for (; row < column.length; ++row) {
      if (cells.valid[row]) variant::Validate(cells.metadata(row), cells.value(row));
    }
    return Status();
  });
  return checked.ok() ? checked : site(row, {ErrorKind::kInvalid, checked.error().message});
}

Result<Column> ConvertVariants(const arrow::ArrayData& column, const Site& site, const Context& context) {
  if (arrow::is_binary_like(column.type->id())) return VariantsFromJson(column, std::cref(site), context);
  if (column.type->id() != arrow::Type::STRUCT) {
    return site.Whole(
        Invalid("the data has the Arrow type {}, but a VARIANT takes JSON text, or a struct of "
                "\"metadata\" and \"value\"",
                column.type->ToString()));
  }
  if (std::ranges::contains(column.type->fields(), kVariantTypedValue, &arrow::Field::name)) {
    return site.Whole(Unsupported("shredded variants are not supported as input"));
  }
  Column variants = LIMNO_TRY(ConvertRow(column, VariantType(), site, context));
  LIMNO_TRY(CheckVariants(*variants, site));
  return variants;
}

bool HasShape(const arrow::DataType& from, const DataType& to) {
  if (to.id == TypeId::kRow) return from.id() == arrow::Type::STRUCT;
  if (!IsNested(to) || !(arrow::is_list_like(from.id()) || arrow::is_list_view(from.id()))) return false;
  const arrow::DataType& element = *from.field(0)->type();
  return to.id == TypeId::kArray || (element.id() == arrow::Type::STRUCT && element.num_fields() == 2);
}

Result<Column> ConvertPlain(const Column& column, const DataType& type, const Site& site, const Context& context) {
  if (column->GetNullCount() == column->length) return Repeat({}, type, column->length, context);
  if (type.id == TypeId::kVariant) return ConvertVariants(*column, site, context);
  if (CanConvertValues(*column->type, type)) return ConvertValues(*column, type, std::cref(site), context);
  if (HasShape(*column->type, type)) {
    return type.id == TypeId::kRow ? ConvertRow(*column, type, site, context)
                                   : ConvertList(column, type, site, context);
  }
  if (arrow::is_binary_like(column->type->id())) {
    return ConvertPlain(LIMNO_TRY(SplitJson(*column, type, std::cref(site), context)), type, site, context);
  }
  return site.Whole(
      Invalid("the data has the Arrow type {}, but the column is {}", column->type->ToString(), ToString(type)));
}

Result<Column> Convert(const Column& column, const arrow::ArrayData* rows, const DataType& type, const Site& site,
                       const Context& context) {
  Column plain = LIMNO_TRY(site.Name(PlainLayout(column, context)));
  if (rows != nullptr) plain = LIMNO_TRY(Masked(plain, *rows, context));
  Column converted = LIMNO_TRY(ConvertPlain(plain, type, site, context));
  if (type.nullable || converted->GetNullCount() == (rows == nullptr ? 0 : rows->GetNullCount())) return converted;
  int64_t row = 0;
  while (Validity(*converted)[row] || (rows != nullptr && !Validity(*rows)[row])) ++row;
  return site(row, Invalid("the value is null, but the column is {}", ToString(type)));
}

}  // namespace

Result<Column> ConvertColumn(const std::shared_ptr<arrow::ArrayData>& column, const Field& field,
                             const RowNamer& name_row, const Context& context) {
  return Convert(column, nullptr, field.type, {field.name, std::cref(name_row)}, context);
}

Result<Batch> ConvertBatch(const arrow::RecordBatch& batch, Fields fields, const RowNamer& name_row,
                           const Context& context) {
  const auto positions = LIMNO_TRY(MatchNames(batch.schema()->fields(), fields));
  Batch converted{.rows = batch.num_rows()};
  for (size_t i = 0; i < fields.size(); ++i) {
    converted.columns.push_back(
        LIMNO_TRY(positions[i] ? ConvertColumn(batch.column_data()[*positions[i]], fields[i], name_row, context)
                               : RepeatText(fields[i].write_default, fields[i].type, converted.rows, context)));
  }
  return converted;
}

}  // namespace limno
