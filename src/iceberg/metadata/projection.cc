#include <algorithm>

#include "iceberg/metadata/partition.h"
#include "model/characters.h"
#include "model/domain.h"
#include "model/field_path.h"
#include "model/like.h"
#include "model/value_set.h"
#include "table/records.h"

// Only the inclusive projection of a test is worked out. The strict one follows from it: a test holds throughout a
// partition if the projection of its opposite leaves that partition out.
namespace limno::iceberg {
namespace {

using enum Transform::Kind;
using Op = Predicate::Op;

// Keeps the values that `predicate` does not. Unless it has tests for null, neither of them keeps a null.
Predicate Opposite(Predicate predicate) {
  if (predicate.IsLeaf()) {
    predicate.negated = !predicate.negated;
    return predicate;
  }
  for (Predicate& child : predicate.children) child = Opposite(std::move(child));
  return Combine(predicate.op == Op::kAnd ? Op::kOr : Op::kAnd, std::move(predicate.children));
}

/// Takes tests of a column's values to one partition field that comes from it.
struct Projector {
  const PartitionField& field;
  const DataType& source;
  const Context& context;

  /// Keeps the partition of each value for which `leaf` holds. It may be `KeepsAll`, and otherwise keeps no null.
  Predicate Reach(const Predicate& leaf) const {
    const Transform::Kind kind = field.transform.kind;
    if (leaf.op == Op::kIsNull || kind == kIdentity || (kind == kDay && source.id == TypeId::kDate)) {
      Predicate same = leaf;
      same.field_id = field.id;
      return same;
    }
    const Result<Predicate> reach = leaf.op == Op::kIn     ? ReachOfList(leaf)
                                    : kind == kBucket      ? Predicate{}
                                    : leaf.op == Op::kLike ? ReachOfPattern(leaf)
                                                           : ReachOfRange(leaf);
    return reach.ok() ? *reach : Predicate{};
  }

  Result<Predicate> ReachOfList(const Predicate& leaf) const {
    if (leaf.negated) return Predicate{};
    std::vector<Value> partitions;
    for (Value& partition : LIMNO_TRY(Apply({leaf.set->values().begin(), leaf.set->values().end()}))) {
      partitions.push_back(HighestSpelling(partition));
      partitions.push_back(std::move(partition));
    }
    return In(std::move(partitions));
  }

  Result<Predicate> ReachOfPattern(const Predicate& leaf) const {
    const auto& pattern = std::get<std::string>(leaf.operand);
    const std::string reached = std::string(FirstCharacters(LikePrefix(pattern), field.transform.parameter)) + kAnyText;
    if (leaf.negated && reached != pattern) return Predicate{};
    return Predicate{.op = Op::kLike, .field_id = field.id, .negated = leaf.negated, .operand = reached};
  }

  Result<Predicate> ReachOfRange(const Predicate& leaf) const {
    const bool open = (leaf.op == Op::kLess) != leaf.negated;
    const Value last = open ? Next(leaf.operand, leaf.negated ? 1 : -1) : leaf.operand;
    if (const auto* text = std::get_if<std::string>(&last); IsText(source) && !IsUtf8(*text)) return Predicate{};
    const Value bound = LIMNO_TRY(Apply({last}))[0];
    const bool may_wrap = field.transform.kind == kTruncate && IsInteger(source);
    if (may_wrap && Precedes(last, bound)) return Predicate{};
    if (leaf.negated) return Predicate{.op = Op::kLess, .field_id = field.id, .negated = true, .operand = bound};
    Predicate below{.op = Op::kLessOrEqual, .field_id = field.id, .operand = HighestSpelling(bound)};
    if (!may_wrap) return below;
    // The partition of the lowest integers may have wrapped around to the top.
    const Value lowest = LIMNO_TRY(Apply({static_cast<int64_t>(Domain(source).min)}))[0];
    return Precedes(bound, lowest) ? Combine(Op::kOr, {std::move(below), In({lowest})}) : below;
  }

  // The neighbour of a value, or the value itself if it has none.
  Value Next(const Value& value, int step) const {
    if (const auto* unscaled = std::get_if<Int128>(&value)) return *unscaled + step;
    const auto* count = std::get_if<int64_t>(&value);
    if (count == nullptr) return value;
    const Domain domain(source);
    return static_cast<int64_t>(std::clamp(Int128{*count} + step, domain.min, domain.max));
  }

  // Java up to 0.10.0 put times before 1970 one unit too high.
  Value HighestSpelling(const Value& partition) const {
    const bool time = field.transform.kind != kBucket && field.transform.kind != kTruncate;
    return time && std::get<int64_t>(partition) < 0 ? Value(std::get<int64_t>(partition) + 1) : partition;
  }

  Predicate In(std::vector<Value> partitions) const {
    return {.op = Op::kIn, .field_id = field.id, .set = std::make_shared<ValueSet>(std::move(partitions))};
  }

  Result<std::vector<Value>> Apply(std::vector<Value> values) const {
    const Column column = ToColumn(PointersTo(values), source);
    const Column partitions = LIMNO_TRY(ApplyTransform(field.transform, source, column, context));
    for (int64_t row = 0; row < partitions->length; ++row) values[row] = ValueAt(*partitions, row);
    return values;
  }
};

Predicate Project(const Predicate& filter, bool strict, Fields schema, const PartitionSpec& spec,
                  const Context& context) {
  std::vector<Predicate> terms;
  if (!filter.IsLeaf()) {
    for (const Predicate& child : filter.children) terms.push_back(Project(child, strict, schema, spec, context));
    return Combine(filter.op, std::move(terms));
  }
  const std::vector<const Field*> ancestry = AncestryOf(schema, filter.field_id);
  for (const PartitionField& field : spec.fields) {
    if (field.source_id != filter.field_id || ancestry.empty() || field.transform.kind == kVoid) continue;
    if (!CheckTransform(field.transform, ancestry[0]->type).ok()) continue;
    const Projector projector{field, ancestry[0]->type, context};
    Predicate term = strict ? Opposite(projector.Reach(Opposite(filter))) : projector.Reach(filter);
    if (term.KeepsAll()) term = {.op = Op::kIsNull, .field_id = field.id, .negated = true};
    terms.push_back(std::move(term));
  }
  return Combine(strict ? Op::kOr : Op::kAnd, std::move(terms));
}

}  // namespace

Predicate ProjectInclusive(const Predicate& filter, Fields schema, const PartitionSpec& spec, const Context& context) {
  return Project(filter, /*strict=*/false, schema, spec, context);
}

Predicate ProjectStrict(const Predicate& filter, Fields schema, const PartitionSpec& spec, const Context& context) {
  return Project(filter, /*strict=*/true, schema, spec, context);
}

}  // namespace limno::iceberg
