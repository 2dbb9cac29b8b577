#pragma once

#include <memory>

#include <parquet/type_fwd.h>

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

// Between column types and the few physical types that Parquet stores.
namespace limno {

struct PhysicalValues {
  int64_t count = 0;
  std::shared_ptr<arrow::Buffer> validity;
  /// Values as a plain page has them, but a byte for each boolean; or Arrow's offsets of byte arrays.
  std::shared_ptr<arrow::Buffer> fixed;
  /// Only for byte arrays.
  std::shared_ptr<arrow::Buffer> bytes;
};

/// Shares the buffers where the layouts agree. Fails if `column` cannot hold values of `type`.
Result<Column> FromPhysical(const PhysicalValues& values, const parquet::ColumnDescriptor& column, const DataType& type,
                            const Context& context);

/// The bytes of a plain page, for a column without nulls that is not of byte arrays.
Result<std::shared_ptr<arrow::Buffer>> ToPlain(const arrow::ArrayData& values, const parquet::ColumnDescriptor& column,
                                               const DataType& type, const Context& context);

}  // namespace limno
