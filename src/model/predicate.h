#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "limno/expression.h"
#include "model/schema.h"
#include "model/statistics.h"

namespace limno {

class ValueSet;

/// A filter bound to field ids and typed values. The default one keeps every row.
///
/// NOT has been pushed down to the leaves, so a row is either kept or not, and no node needs a third truth value.
struct Predicate {
  enum class Op { kAnd, kOr, kIsNull, kLess, kLessOrEqual, kIn, kLike };
  Op op = Op::kAnd;
  std::vector<Predicate> children;

  int32_t field_id = -1;
  /// Turns a leaf's answer around. Only `kIsNull` ever keeps a null.
  bool negated = false;
  /// The bound of a comparison, which is never NaN, or a compiled LIKE pattern.
  Value operand;
  std::shared_ptr<const ValueSet> set;

  bool IsLeaf() const { return op != Op::kAnd && op != Op::kOr; }
  bool KeepsAll() const { return op == Op::kAnd && children.empty(); }
  bool KeepsNone() const { return op == Op::kOr && children.empty(); }
};

/// The AND or the OR of `terms`, flattened and without those that decide nothing.
Predicate Combine(Predicate::Op op, std::vector<Predicate> terms);

/// Resolves names and gives each literal its column's type. Errors name the column and the literal.
Result<Predicate> Bind(const Expression& filter, Fields schema);

/// The fields that it tests, each once.
std::vector<int32_t> TestedFields(const Predicate& predicate);

/// A predicate on the `kept` fields alone that keeps at least the rows that `predicate` keeps.
Predicate Restrict(const Predicate& predicate, const std::function<bool(int32_t field_id)>& kept);

/// The only values that the field can have in a kept row (null among them), if the predicate pins it to a list.
std::optional<std::vector<Value>> PinnedValues(const Predicate& predicate, int32_t field_id);

enum class Match { kNone, kSome, kAll };

/// How many of `rows` rows the predicate keeps, as far as statistics can tell: `kSome` is always a right answer.
Match MatchStats(const Predicate& predicate, int64_t rows, const std::function<ColumnStats(int32_t field_id)>& stats);

/// Whether the predicate keeps a row. `values` are those of `fields`, which include all tested fields.
bool MatchRow(const Predicate& predicate, Fields fields, std::span<const Value> values);

/// The positions of the kept rows, rising. `fields` are those of the batch, and include all tested fields.
Result<std::vector<uint32_t>> Evaluate(const Predicate& predicate, Fields fields, const Batch& batch,
                                       const Context& context);

}  // namespace limno
