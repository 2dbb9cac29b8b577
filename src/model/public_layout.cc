#include "model/public_layout.h"

#include "model/buffers.h"
#include "model/convert.h"
#include "model/map_children.h"
#include "model/nested.h"

namespace limno {
namespace {

bool HasExtension(const DataType& type) {
  return type.id == TypeId::kUuid || type.id == TypeId::kVariant ||
         std::ranges::any_of(type.children, HasExtension, &Field::type);
}

Result<Column> PackUuids(const arrow::ArrayData& column, const Field& field, const Context& context) {
  const auto packed = LIMNO_TRY(Allocate<char>(column.length * kUuidBytes, context));
  const Strings uuids(column);
  const Validity valid(column);
  for (int64_t row = 0; row < column.length; ++row) {
    char* out = packed->mutable_data_as<char>() + (row * kUuidBytes);
    if (uuids[row].size() == kUuidBytes) {
      std::memcpy(out, uuids[row].data(), kUuidBytes);
    } else if (uuids[row].empty() || !valid[row]) {  // A required field of a null row is empty.
      std::memset(out, 0, kUuidBytes);
    } else {
      return Corrupt("column \"{}\" is UUID, but a stored value has {} bytes", field.name, uuids[row].size());
    }
  }
  return Assemble(column, ToPublicArrow(field.type), packed, {}, context);
}

Result<Column> Publish(const Column& column, const Field& field, const Context& context) {
  if (!HasExtension(field.type)) return column;
  if (field.type.id == TypeId::kUuid) return PackUuids(*column, field, context);
  return MapChildren(column, ToPublicArrow(field.type),
                     [&](const Column& child, size_t i) { return Publish(child, field.type.children[i], context); });
}

}  // namespace

Result<Batch> PublicLayout(Batch batch, Fields fields, const Context& context) {
  for (size_t i = 0; i < fields.size(); ++i)
    batch.columns[i] = LIMNO_TRY(Publish(batch.columns[i], fields[i], context));
  return batch;
}

Result<Batch> EngineLayout(Batch batch, Fields fields, const Context& context) {
  const RowNamer name_row = [](int64_t /*row*/) { return "a row"; };
  for (size_t i = 0; i < fields.size(); ++i) {
    if (HasExtension(fields[i].type))
      batch.columns[i] = LIMNO_TRY(ConvertColumn(batch.columns[i], fields[i], name_row, context));
  }
  return batch;
}

}  // namespace limno
