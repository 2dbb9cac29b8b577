#pragma once

#include <vector>

#include "limno/context.h"
#include "model/batch.h"

// Takes nested Arrow arrays apart and puts them together, so that work on a child sees only values that a row reaches.
namespace limno {

/// The part of a struct's child that lies beside its rows.
Column FieldOf(const arrow::ArrayData& rows, size_t field);
/// `field` with a null beside each null of `rows`.
Result<Column> Masked(const Column& field, const arrow::ArrayData& rows, const Context& context);

struct Lists {
  /// 32 bits each, from 0. A null list is empty.
  std::shared_ptr<arrow::Buffer> offsets;
  Column elements;

  int64_t RowOf(int64_t element) const;
};

/// For a map, or a list of any layout.
Result<Lists> Flatten(const Column& lists, const Context& context);

/// A column with the length and the nulls of `source`. A struct has no `offsets`.
Result<Column> Assemble(const arrow::ArrayData& source, std::shared_ptr<arrow::DataType> type,
                        std::shared_ptr<arrow::Buffer> offsets, std::vector<Column> children, const Context& context);

/// The same for a map, from the flattened `entries` of its source and their new keys and values.
Result<Column> AssembleMap(const arrow::ArrayData& source, const std::shared_ptr<arrow::DataType>& type,
                           const Lists& entries, std::vector<Column> keys_and_values, const Context& context);

/// The validity bitmap from the column's first row on, or null if it has no nulls.
Result<std::shared_ptr<arrow::Buffer>> NullsOf(const arrow::ArrayData& column, const Context& context);

}  // namespace limno
