#pragma once

#include <string_view>
#include <vector>

#include "table/records.h"

namespace limno {

/// The rows of a table about a table. Its fields have distinct ids.
struct MetadataTable {
  Schema fields;
  std::vector<Batch> batches;
};

/// Fields from SQL that is known to be right, numbered from 1 at every depth.
Schema NumberedFields(std::string_view sql);

/// `rows` are records of `fields`.
template <typename Row>
MetadataTable TableOf(Schema fields, const std::vector<Row>& rows) {
  MetadataTable table{std::move(fields)};
  const Column records = ToColumn(PointersTo(rows), {.id = TypeId::kRow, .children = table.fields});
  if (!rows.empty()) table.batches.push_back({records->length, records->child_data});
  return table;
}

}  // namespace limno
