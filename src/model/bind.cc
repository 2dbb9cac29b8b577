#include <cmath>
#include <limits>
#include <map>

#include "base/text.h"
#include "base/try.h"
#include "model/characters.h"
#include "model/domain.h"
#include "model/like.h"
#include "model/predicate.h"
#include "model/tokens.h"
#include "model/value_set.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Op = Predicate::Op;
using Test = Expression::Op;
using Kind = Literal::Kind;

// A parenthesis of a parsed filter adds an OR and an AND, and a test up to three more levels.
constexpr int kMaxDepth = 2 * kMaxNesting + 8;

/// Where a literal lies among the values of a type.
struct Place {
  /// The greatest value that is not above it, or null if there is none.
  Value floor;
  bool exact = true;
};

template <typename Real>
Result<Place> LocateReal(std::string_view text, const DataType& type) {
  Real real = 0;
  const Flaw flaw = ScanReal(Trim(text), real);
  if (flaw != Flaw::kNone && flaw != Flaw::kOutOfRange) return Explain(flaw, text, type);
  if (flaw == Flaw::kNone || real == 0) return Place{real + 0.0};
  return Place{double{std::min(real, std::numeric_limits<Real>::max())}, false};
}

Result<Place> LocateCount(std::string_view text, const DataType& type) {
  const Domain domain(type);
  Scaled count;
  if (const Flaw flaw = domain.Scan(Trim(text), count); flaw != Flaw::kNone) return Explain(flaw, text, type);
  if (count.floor < domain.min) return Place{{}, false};
  const Int128 floor = std::min(count.floor, domain.max);
  return Place{type.id == TypeId::kDecimal ? Value(floor) : Value(static_cast<int64_t>(floor)),
               count.exact() && floor == count.floor};
}

Result<Place> Locate(const Literal& literal, const DataType& type) {
  if (IsNested(type)) return Invalid("it is {}, so it can only be tested with IS NULL", ToString(type));
  if (literal.kind == Kind::kBoolean && type.id != TypeId::kBoolean) {
    return Invalid("it is {}, not BOOLEAN; compare it with a value of its type", ToString(type));
  }
  if (literal.kind == Kind::kBytes) {
    if (IsVariableWidth(type)) return Place{literal.text};
    return Invalid("it is {}, so it cannot be compared with bytes", ToString(type));
  }
  if (literal.kind == Kind::kNumber && (IsVariableWidth(type) || IsTemporal(type))) {
    return Invalid("it is {}, but {} is a number; text, dates and times take single quotes", ToString(type),
                   Excerpt(literal.text));
  }
  if (IsText(type)) return Place{literal.text};
  if (type.id == TypeId::kUuid) return Place{LIMNO_TRY(ParseValue(literal.text, type))};
  if (IsVariableWidth(type)) {
    std::string bytes;
    AppendBytes(bytes, literal.text);
    return Place{bytes};
  }
  if (!IsReal(type)) return LocateCount(literal.text, type);
  return type.id == TypeId::kFloat ? LocateReal<float>(literal.text, type) : LocateReal<double>(literal.text, type);
}

Predicate Nothing() { return {.op = Op::kOr}; }

/// A test that gives one answer for every value. It is still unknown for a null.
Predicate ForAnyValue(int32_t field_id, bool answer) {
  return answer ? Predicate{.op = Op::kIsNull, .field_id = field_id, .negated = true} : Nothing();
}

Predicate In(int32_t field_id, bool negated, std::vector<Value> values) {
  if (values.empty()) return ForAnyValue(field_id, negated);
  return {
      .op = Op::kIn, .field_id = field_id, .negated = negated, .set = std::make_shared<ValueSet>(std::move(values))};
}

Result<Predicate> BindIn(const Expression& test, const Field& field, bool negated) {
  if (test.literals.empty()) return negated ? Predicate{} : Nothing();
  std::vector<Value> values;
  bool has_null = false;
  for (const Literal& literal : test.literals) {
    has_null |= literal.kind == Kind::kNull;
    if (literal.kind == Kind::kNull) continue;
    Place place = LIMNO_TRY(Locate(literal, field.type));
    if (place.exact) values.push_back(std::move(place.floor));
  }
  return negated && has_null ? Nothing() : In(field.id, negated, std::move(values));
}

Result<Predicate> BindLike(const Expression& test, const Field& field, bool negated) {
  if (!IsText(field.type)) return Invalid("it is {}, but LIKE is for text", ToString(field.type));
  std::string pattern =
      LIMNO_TRY(CompileLike(test.literals[0].text, test.literals.size() > 1 ? test.literals[1].text : ""));
  if (LikePrefix(pattern) == pattern) return In(field.id, negated, {pattern});
  return Predicate{.op = Op::kLike, .field_id = field.id, .negated = negated, .operand = std::move(pattern)};
}

Result<Predicate> BindComparison(const Expression& test, const Field& field, bool negated) {
  negated ^= test.op == Test::kGreater || test.op == Test::kGreaterOrEqual;
  Place place = LIMNO_TRY(Locate(test.literals[0], field.type));
  const bool strict = place.exact && (test.op == Test::kLess || test.op == Test::kGreaterOrEqual);
  if (IsNull(place.floor)) return ForAnyValue(field.id, negated);
  if (const auto* real = std::get_if<double>(&place.floor); real != nullptr && std::isnan(*real)) {
    return strict ? In(field.id, !negated, {place.floor}) : ForAnyValue(field.id, !negated);
  }
  return Predicate{.op = strict ? Op::kLess : Op::kLessOrEqual,
                   .field_id = field.id,
                   .negated = negated,
                   .operand = std::move(place.floor)};
}

Result<Predicate> BindTest(const Expression& test, const Field& field, bool negated) {
  if (test.op == Test::kIsNull) return Predicate{.op = Op::kIsNull, .field_id = field.id, .negated = negated};
  if (test.op == Test::kIn) return BindIn(test, field, negated);
  if (test.literals.empty() || test.literals.size() > (test.op == Test::kLike ? 2 : 1)) {
    return Invalid("the test needs one value, not {}", test.literals.size());
  }
  if (std::ranges::contains(test.literals, Kind::kNull, &Literal::kind)) return Nothing();
  if (test.op == Test::kEqual) return BindIn(test, field, negated);
  return test.op == Test::kLike ? BindLike(test, field, negated) : BindComparison(test, field, negated);
}

// Makes one list of `a = 1 OR a = 2`, and of `a <> 1 AND a <> 2`.
std::vector<Predicate> MergeLists(Op op, std::vector<Predicate> terms) {
  const bool negated = op == Op::kAnd;
  std::map<int32_t, std::vector<Value>> lists;
  std::vector<Predicate> merged;
  for (Predicate& term : terms) {
    if (term.op == Op::kIn && term.negated == negated) {
      lists[term.field_id].append_range(term.set->values());
    } else {
      merged.push_back(std::move(term));
    }
  }
  for (auto& [field_id, values] : lists) merged.push_back(In(field_id, negated, std::move(values)));
  return merged;
}

Result<Predicate> Bind(const Expression& filter, Fields schema, bool negated, int depth) {
  if (depth > kMaxDepth) return Invalid("a filter may nest {} levels deep at most", kMaxNesting);
  if (filter.op == Test::kNot) {
    if (filter.children.size() != 1) return Invalid("NOT needs one filter, not {}", filter.children.size());
    return Bind(filter.children[0], schema, !negated, depth + 1);
  }
  if (filter.op == Test::kAnd || filter.op == Test::kOr) {
    std::vector<Predicate> terms;
    terms.reserve(filter.children.size());
    for (const Expression& child : filter.children) terms.push_back(LIMNO_TRY(Bind(child, schema, negated, depth + 1)));
    const Op op = (filter.op == Test::kAnd) != negated ? Op::kAnd : Op::kOr;
    return Combine(op, MergeLists(op, std::move(terms)));
  }
  const Field& field = schema[LIMNO_TRY(ResolveColumn(schema, filter.column))];
  return Naming(std::format("filter on column \"{}\"", field.name), BindTest(filter, field, negated));
}

}  // namespace

Result<Predicate> Bind(const Expression& filter, Fields schema) { return Bind(filter, schema, false, 0); }

}  // namespace limno
