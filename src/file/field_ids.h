#pragma once

#include <string>
#include <vector>

#include "file/file_format.h"

namespace limno {

/// Gives ids to the columns of files that have none. The children of a collection are `element`, `key` and `value`.
struct MappedField {
  int32_t id = -1;
  std::vector<std::string> names;
  std::vector<MappedField> children;
};

/// Finds `wanted` in a file by field id, at every depth, as Iceberg does: a file without ids gets them from `mapping`
/// or, if that is empty, from the positions of its columns.
///
/// Returns those of the fields that the file has, for `NewCursor` and `Blocks`. They have the file's names and the
/// wanted ids, and the wanted types except where the file has a FLOAT for a DOUBLE or a DATE for a timestamp, or lacks
/// a nested field: `Evolve` then makes up the difference. Readers widen integers and decimals by themselves.
Result<Schema> FindById(const FileReader& file, Fields wanted, std::span<const MappedField> mapping);

}  // namespace limno
