#pragma once

#include <span>
#include <vector>

#include "limno/maintenance.h"
#include "model/schema.h"
#include "table/read_plan.h"

namespace limno {

/// Places rows on a space-filling curve through some columns, so that files of neighbouring rows have narrow bounds in
/// all of them. Each column counts by the ranks of its values in a sample, whatever their type, range or skew.
class Curve {
 public:
  /// `sample` has `fields`, of which there are 1 to 8, none nested. It may be empty.
  static Result<Curve> Fit(OptimizeOptions::Curve kind, Fields fields, std::span<const Batch> sample,
                           const Context& context);

  /// A BIGINT column without nulls. `columns` are those of the fields. Thread-safe.
  Result<Column> Positions(std::span<const Column> columns, const Context& context) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace limno
