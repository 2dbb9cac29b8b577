#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "limno/file_system.h"
#include "model/row_selection.h"

namespace limno {

/// A set of a file's row positions.
class DeletionVector {
 public:
  DeletionVector();
  DeletionVector(DeletionVector&&) noexcept;
  DeletionVector& operator=(DeletionVector&&) noexcept;
  ~DeletionVector();

  /// Reads a 32-bit or 64-bit vector whose length field is at `offset`, and checks its checksum.
  static Result<DeletionVector> Read(FileSystem& file_system, const std::string& path, int64_t offset);
  enum class Width { k32, k64 };
  /// From its length field to its checksum. All positions fit the width.
  std::string Encode(Width width = Width::k64) const;

  int64_t size() const;
  bool Contains(int64_t position) const;
  /// The positions in a range, rising.
  std::vector<int64_t> Within(RowRange range) const;
  /// Takes its positions out of `rows`. Returns false if no row is left.
  bool Subtract(SelectedRows& rows) const;

  /// Fastest if they rise. None is negative.
  void Add(std::span<const int64_t> positions);
  void Add(const RowSelection& rows);
  void Add(const DeletionVector& other);
  /// Afterwards it has the positions below `rows` that it did not have.
  void Invert(int64_t rows);

 private:
  struct Bitmap;
  std::unique_ptr<Bitmap> bitmap_;
};

}  // namespace limno
