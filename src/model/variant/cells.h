#pragma once

#include "model/buffers.h"

namespace limno::variant {

/// The cells of a VARIANT column, which outlives it.
class Cells {
 public:
  explicit Cells(const arrow::ArrayData& column)
      : valid(column), metadata_(*column.child_data[0]), values_(*column.child_data[1]), offset_(column.offset) {}

  std::string_view metadata(int64_t row) const { return metadata_[offset_ + row]; }
  std::string_view value(int64_t row) const { return values_[offset_ + row]; }

  Validity valid;

 private:
  Strings metadata_;
  Strings values_;
  int64_t offset_;
};

}  // namespace limno::variant
