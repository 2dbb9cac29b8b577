#pragma once

#include "table/curve.h"
#include "table/row_output.h"

namespace limno {

/// An order of rows in which files have narrow bounds in some columns.
struct Clustering {
  std::vector<std::string> columns;
  /// Without one, rows are sorted by one column after another.
  std::optional<OptimizeOptions::Curve> curve;
};

/// The named ones of `fields`. Fails unless rows can be clustered by them.
Result<Schema> ClusterFields(std::span<const std::string> columns, Fields fields);

/// Fits a curve to evenly spaced rows of the files of a plan that merges nothing.
Result<Curve> FitCurve(OptimizeOptions::Curve kind, Fields fields, const ReadPlan& whole, const Context& context);

/// Reads a plan that merges nothing, and writes its rows in that order, within the memory limit. Finishes the output.
/// `see` gets the rows as they are read.
Status WriteClustered(ReadPlan plan, const Clustering& clustering, const RowSink& see, RowOutput& output,
                      const Context& context);

}  // namespace limno
