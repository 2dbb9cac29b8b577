#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "limno/expression.h"
#include "limno/types.h"

namespace limno {

/// The rank of null, which is below every value.
inline constexpr int kNull = -1;

/// Distinct values of one type, in key order. A model holds only their ranks, so it needs no logic for any type.
class ValuePool {
 public:
  /// The names of the kinds of pool that have an order, and can hold at least `size` values.
  static std::vector<std::string> OrderedKinds(int size);
  static std::vector<std::string> NestedKinds();
  /// A pool of `size` values, or of all that the kind has.
  static const ValuePool& Of(const std::string& kind, int size);

  const DataType& type() const { return type_; }
  int size() const { return static_cast<int>(texts_.size()); }
  Literal LiteralOf(int rank) const { return rank == kNull ? Literal() : Literal{Literal::Kind::kText, texts_[rank]}; }
  /// The rank by which filters compare: to them -0.0 is 0.0.
  int FilterRank(int rank) const { return rank == negative_zero_ ? rank + 1 : rank; }

  std::shared_ptr<arrow::Array> Values(const std::vector<int>& ranks) const;
  /// Fails the test on a value that is not in the pool.
  std::vector<int> Ranks(const arrow::ChunkedArray& values) const;

 private:
  ValuePool(DataType type, std::vector<std::string> texts);

  DataType type_;
  std::vector<std::string> texts_;
  std::shared_ptr<arrow::Array> values_;
  int negative_zero_;
};

}  // namespace limno
