#pragma once

#include <span>
#include <vector>

#include "file/file_format.h"
#include "model/gather.h"

namespace limno {

/// Chosen rows of several batches, which are copied only as they are fetched.
class GatheredRows final : public RowSource {
 public:
  /// There is at least one batch, and none is empty.
  GatheredRows(std::span<const Batch> batches, std::vector<RowRef> rows, Context context);

  int64_t rows() const override { return std::ssize(rows_); }
  int64_t row_bytes() const override { return row_bytes_; }
  Result<Column> Fetch(size_t column, RowRange range) const override;

  Result<Batch> FetchAll() const;

 private:
  /// By column, then by batch.
  std::vector<std::vector<Column>> columns_;
  std::vector<RowRef> rows_;
  int64_t row_bytes_;
  Context context_;
};

/// Every row of every batch, in order.
std::vector<RowRef> AllRows(std::span<const Batch> batches);

}  // namespace limno
