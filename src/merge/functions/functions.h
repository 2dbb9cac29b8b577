#pragma once

#include "merge/aggregate.h"

// The families of aggregate functions.
namespace limno {

/// Those that return one of their values: first, last, least and greatest.
Result<Column> Pick(const AggregateInput& input);
/// Sums and products.
Result<Column> Calculate(const AggregateInput& input);
Result<Column> JoinTexts(const AggregateInput& input);
/// Those of arrays and maps.
Result<Column> MergeCollections(const AggregateInput& input);
Result<Column> UniteBitmaps(const AggregateInput& input);
Result<Column> UniteSketches(const AggregateInput& input);

/// A function's result from its buffers after the first. `present` is 0 for each null.
Result<Column> ColumnOf(const AggregateInput& input, std::span<const uint8_t> present, arrow::BufferVector buffers);

bool HasNulls(std::span<const Column> columns);

/// A pick that stands for a null.
inline constexpr RowRef kNoRow{UINT32_MAX, 0};

/// `Gather`, where some picks may be `kNoRow`.
Result<Column> GatherPicks(std::span<const Column> sources, std::span<const RowRef> picks, const DataType& type,
                           const Context& context);

}  // namespace limno
