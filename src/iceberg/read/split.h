#pragma once

#include "iceberg/read/changes.h"

namespace limno::iceberg {

struct DataSplit final : Split {
  explicit DataSplit(Store table) : store(std::move(table)) {}

  int64_t file_count() const override { return std::ssize(reads); }
  int64_t bytes() const override;
  int64_t stored_rows() const override;

  Store store;
  /// All have the same `rewrite`.
  std::vector<FileRead> reads;
  /// Of the scan.
  int32_t schema_id = 0;
  /// Rows of a metadata table.
  std::optional<Batch> batch;
};

/// Fails for a split of another format.
Result<const DataSplit*> AsDataSplit(const Split* split);

/// See `Table`.
Result<std::string> SerializeSplit(const Split& split);
Result<std::shared_ptr<const Split>> ParseSplit(const Store& store, std::string_view bytes);

}  // namespace limno::iceberg
