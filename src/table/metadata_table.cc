#include "table/metadata_table.h"

namespace limno {
namespace {

void Number(Schema& fields, int32_t& next_id) {
  for (Field& field : fields) {
    field.id = next_id++;
    Number(field.type.children, next_id);
  }
}

}  // namespace

Schema NumberedFields(std::string_view sql) {
  Schema fields = *ParseSchema(sql);
  int32_t next_id = 1;
  Number(fields, next_id);
  return fields;
}

}  // namespace limno
