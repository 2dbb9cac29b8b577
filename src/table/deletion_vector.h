#pragma once

#include <memory>
#include <optional>
#include <string>

#include "limno/file_system.h"
#include "model/row_selection.h"

namespace limno {

/// Where the positions of a data file's deleted rows are stored.
struct DeletionVectorRef {
  std::string path;
  /// Of the vector's length field.
  int64_t offset = 0;
  std::optional<int64_t> cardinality;
};

/// The positions of a file's deleted rows. Immutable.
class DeletionVector {
 public:
  /// Reads a 32-bit or 64-bit vector, and checks its checksum.
  static Result<DeletionVector> Read(FileSystem& file_system, const DeletionVectorRef& ref);

  /// Takes the deleted rows out of `rows`. Returns false if none is left.
  bool Subtract(SelectedRows& rows) const;

 private:
  struct Bitmap;
  std::shared_ptr<const Bitmap> bitmap_;
};

}  // namespace limno
