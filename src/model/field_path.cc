#include "model/field_path.h"

#include <ranges>

#include <arrow/array/array_nested.h>

#include "base/memory.h"
#include "base/try.h"

namespace limno {

std::vector<const Field*> AncestryOf(Fields fields, int32_t id) {
  for (const Field& field : fields) {
    if (field.id == id) return {&field};
    if (field.type.id != TypeId::kRow) continue;
    if (std::vector<const Field*> found = AncestryOf(field.type.children, id); !found.empty()) {
      found.push_back(&field);
      return found;
    }
  }
  return {};
}

Result<Column> ColumnOf(Fields fields, const Batch& batch, int32_t id, const Context& context) {
  Column column;
  for (const Field* field : AncestryOf(fields, id) | std::views::reverse) {
    const auto position = static_cast<int>(field - fields.data());
    column = column ? LIMNO_TRY(arrow::StructArray(column).GetFlattenedField(position, ArrowPool(context)))->data()
                    : batch.columns[position];
    fields = field->type.children;
  }
  return column;
}

}  // namespace limno
