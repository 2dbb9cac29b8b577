#include "model/predicate.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "model/like.h"
#include "model/value_set.h"

namespace limno {
namespace {

using Op = Predicate::Op;

bool IsNan(const Value& value) { return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value)); }

const Value& AnyOperand(const Predicate& leaf) { return leaf.op == Op::kIn ? leaf.set->values()[0] : leaf.operand; }

// A leaf's answer before negation, for a value that is neither null nor -0.0.
bool Holds(const Predicate& leaf, const Value& value) {
  switch (leaf.op) {
    case Op::kLess:
      return Compare(value, leaf.operand) < 0;
    case Op::kLessOrEqual:
      return Compare(value, leaf.operand) <= 0;
    case Op::kIn:
      return std::ranges::binary_search(leaf.set->values(), value, Precedes);
    case Op::kLike:
      return MatchLike(std::get<std::string>(leaf.operand), std::get<std::string>(value));
    default:
      return false;
  }
}

/// The answers that a leaf may give for some rows.
struct Answers {
  bool yes = true;
  bool no = true;
};

// Before negation, for values from `min` to `max`. A null bound is open.
Answers AnswersBetween(const Predicate& leaf, const Value& min, const Value& max) {
  if (!IsNull(min) && Compare(min, max) == 0) return {Holds(leaf, min), !Holds(leaf, min)};
  if (leaf.op == Op::kIn) {
    const auto first = std::ranges::lower_bound(leaf.set->values(), min, Precedes);
    return {.yes = first != leaf.set->values().end() && (IsNull(max) || !Precedes(max, *first))};
  }
  if (leaf.op == Op::kLike) {
    const auto& pattern = std::get<std::string>(leaf.operand);
    const std::string_view prefix = LikePrefix(pattern);
    const auto order = [&](const Value& bound, int open) {
      return IsNull(bound) ? open : std::get<std::string>(bound).compare(0, prefix.size(), prefix);
    };
    const bool prefix_decides = pattern.size() == prefix.size() + 1 && pattern.back() == kAnyText;
    return {order(min, -1) <= 0 && order(max, 1) >= 0, !prefix_decides || order(min, -1) != 0 || order(max, 1) != 0};
  }
  return {IsNull(min) || Holds(leaf, min), IsNull(max) || !Holds(leaf, max)};
}

// Before negation, for the values that are not null.
Answers AnswersWithin(const Predicate& leaf, int64_t rows, const ColumnStats& stats) {
  if (leaf.op == Op::kIsNull) return {.yes = false};
  const Value min = WithoutNegativeZero(stats.min);
  const Value max = WithoutNegativeZero(stats.max);
  const auto usable = [&](const Value& bound) {
    return IsNull(bound) || (bound.index() == AnyOperand(leaf).index() && !IsNan(bound));
  };
  if (!usable(min) || !usable(max) || (!IsNull(max) && Precedes(max, min))) return {};
  if (!std::holds_alternative<double>(AnyOperand(leaf)) || stats.nan_count == 0) return AnswersBetween(leaf, min, max);
  const bool only_nans = stats.nan_count && *stats.nan_count == rows - stats.null_count.value_or(0);
  Answers answers = only_nans ? Answers{false, false} : AnswersBetween(leaf, min, max);
  (Holds(leaf, double{NAN}) ? answers.yes : answers.no) = true;
  return answers;
}

Match MatchLeaf(const Predicate& leaf, int64_t rows, const ColumnStats& stats) {
  Answers answers = stats.null_count == rows ? Answers{false, false} : AnswersWithin(leaf, rows, stats);
  if (leaf.negated) std::swap(answers.yes, answers.no);
  if (stats.null_count != 0) (leaf.op == Op::kIsNull && !leaf.negated ? answers.yes : answers.no) = true;
  if (!answers.yes) return Match::kNone;
  return answers.no ? Match::kSome : Match::kAll;
}

std::optional<std::vector<Value>> PinnedByLeaf(const Predicate& leaf) {
  if (leaf.negated) return std::nullopt;
  if (leaf.op == Op::kIsNull) return std::vector<Value>(1);
  // NaN has too many bit patterns to list, and they hash apart.
  if (leaf.op != Op::kIn || IsNan(leaf.set->values().back())) return std::nullopt;
  std::vector<Value> values;
  for (const Value& value : leaf.set->values()) {
    if (value == Value(0.0)) values.emplace_back(-0.0);
    values.push_back(value);
  }
  return values;
}

void CollectFields(const Predicate& predicate, std::vector<int32_t>& ids) {
  if (predicate.IsLeaf() && !std::ranges::contains(ids, predicate.field_id)) ids.push_back(predicate.field_id);
  for (const Predicate& child : predicate.children) CollectFields(child, ids);
}

}  // namespace

Predicate Combine(Op op, std::vector<Predicate> terms) {
  Predicate combined{.op = op};
  for (Predicate& term : terms) {
    if (op == Op::kAnd ? term.KeepsNone() : term.KeepsAll()) return std::move(term);
    if (term.op == op) {
      std::ranges::move(term.children, std::back_inserter(combined.children));
    } else {
      combined.children.push_back(std::move(term));
    }
  }
  return std::move(combined.children.size() == 1 ? combined.children[0] : combined);
}

std::vector<int32_t> TestedFields(const Predicate& predicate) {
  std::vector<int32_t> ids;
  CollectFields(predicate, ids);
  return ids;
}

Predicate Restrict(const Predicate& predicate, const std::function<bool(int32_t field_id)>& kept) {
  if (predicate.IsLeaf()) return kept(predicate.field_id) ? predicate : Predicate{};
  std::vector<Predicate> terms;
  terms.reserve(predicate.children.size());
  for (const Predicate& child : predicate.children) terms.push_back(Restrict(child, kept));
  return Combine(predicate.op, std::move(terms));
}

std::optional<std::vector<Value>> PinnedValues(const Predicate& predicate, int32_t field_id) {
  if (predicate.IsLeaf()) return predicate.field_id == field_id ? PinnedByLeaf(predicate) : std::nullopt;
  if (predicate.op == Op::kOr) {
    std::vector<Value> either;
    for (const Predicate& child : predicate.children) {
      const auto values = PinnedValues(child, field_id);
      if (!values) return std::nullopt;
      either.append_range(*values);
    }
    SortDistinct(either);
    return either;
  }
  std::optional<std::vector<Value>> common;
  for (const Predicate& child : predicate.children) {
    auto values = PinnedValues(child, field_id);
    if (!values) continue;
    if (common)
      std::erase_if(*values, [&](const Value& v) { return !std::ranges::binary_search(*common, v, Precedes); });
    common = std::move(values);
  }
  return common;
}

Match MatchStats(const Predicate& predicate, int64_t rows, const std::function<ColumnStats(int32_t field_id)>& stats) {
  if (predicate.IsLeaf()) return MatchLeaf(predicate, rows, stats(predicate.field_id));
  const bool all = predicate.op == Op::kAnd;
  Match match = all ? Match::kAll : Match::kNone;
  for (const Predicate& child : predicate.children) {
    const Match next = MatchStats(child, rows, stats);
    if (next == (all ? Match::kNone : Match::kAll)) return next;
    if (next == Match::kSome) match = next;
  }
  return match;
}

bool MatchRow(const Predicate& predicate, Fields fields, std::span<const Value> values) {
  const auto matches = [&](const Predicate& child) { return MatchRow(child, fields, values); };
  if (predicate.op == Op::kAnd) return std::ranges::all_of(predicate.children, matches);
  if (predicate.op == Op::kOr) return std::ranges::any_of(predicate.children, matches);
  const Value& value = values[FindField(fields, predicate.field_id) - fields.data()];
  if (IsNull(value)) return predicate.op == Op::kIsNull && !predicate.negated;
  return Holds(predicate, WithoutNegativeZero(value)) != predicate.negated;
}

}  // namespace limno
