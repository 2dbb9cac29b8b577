#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "merge/timeline.h"
#include "model/schema.h"

namespace limno {

/// Code relies on the order of those that pick a value, from `kMin` to `kLatest`.
enum class Function {
  kSum,
  kProduct,
  kMin,
  kMax,
  kBoolAnd,
  kBoolOr,
  kFirstValue,
  kFirstNonNull,
  kLastValue,
  kLastNonNull,
  kLatest,  ///< The value of the last row, even of a retraction.
  kListAgg,
  kCollect,
  kMergeMap,
  kMergeMapByTime,
  kNestedUpdate,
  kNestedPartialUpdate,
  kBitmap32,
  kBitmap64,
  kHllSketch,
  kThetaSketch,
};

/// What becomes of a nested row whose key has a null.
enum class NullKeys { kMerge, kIgnore, kError };

/// How the values of one column combine.
struct Aggregate {
  Function function = Function::kLastNonNull;
  bool ignore_retract = false;
  bool distinct = false;
  /// Without them, integers wrap around.
  bool checks_sums = false;
  bool checks_products = false;
  std::string delimiter;
  /// Names of fields of the nested rows.
  std::vector<std::string> nested_key;
  std::vector<std::string> nested_sequence;
  /// Empty is the last one.
  std::string time_field;
  NullKeys null_keys = NullKeys::kMerge;
  int64_t count_limit = INT32_MAX;

  bool takes_retractions() const;
};

/// By Paimon's names.
Result<Function> ParseFunction(std::string_view name);
std::string_view NameOf(Function function);

/// Whether the function and its settings fit a column of this type.
Status CheckAggregate(const Aggregate& aggregate, const DataType& type);

/// One column's part of a fold.
struct AggregateInput {
  const Aggregate& aggregate;
  const DataType& type;
  std::span<const Column> sources;
  Timeline timeline;
  const Context& context;
};

/// One value for each key of the timeline.
Result<Column> Aggregated(AggregateInput input);

}  // namespace limno
