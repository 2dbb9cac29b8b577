#include <algorithm>
#include <bit>
#include <cstring>

#include <arrow/util/bit_util.h>

#include "model/buffers.h"
#include "model/like.h"
#include "model/predicate.h"
#include "model/value_set.h"
#include "model/vectorized.h"

namespace limno {
namespace {

using Op = Predicate::Op;
/// A 1 for each row that is still kept, and a 0 for the others.
using Mask = std::span<uint8_t>;

// Up to this many values, comparing with each in vector registers beats hashing.
constexpr size_t kShortList = 8;

/// Keeps the rows whose `test` differs from `negated`. It tests all rows, which is faster for a test that vectorizes.
template <typename Test>
LIMNO_VECTORIZED void KeepVectorized(uint8_t* __restrict mask, size_t rows, bool negated, Test test) {
  const auto flip = static_cast<uint8_t>(negated);
  for (size_t row = 0; row < rows; ++row) mask[row] &= static_cast<uint8_t>(test(row)) ^ flip;
}

template <typename Test>
void KeepCheap(Mask mask, bool negated, Test test) {
  KeepVectorized(mask.data(), mask.size(), negated, test);
}

template <typename Test>
void KeepCostly(Mask mask, bool negated, Test test) {
  for (size_t row = 0; row < mask.size(); ++row) {
    if (mask[row] != 0) mask[row] = test(row) != negated;
  }
}

void Subtract(Mask mask, const uint8_t* other) {
  KeepCheap(mask, true, [other](size_t row) { return other[row]; });
}

bool IsEmpty(Mask mask) { return mask.empty() || std::memchr(mask.data(), 1, mask.size()) == nullptr; }

/// Keeps the rows whose bit differs from `negated`.
void KeepBits(Mask mask, bool negated, const uint8_t* bits, int64_t offset) {
  size_t row = 0;
  for (; row + 16 <= mask.size(); row += 8) {
    uint16_t pair = 0;
    std::memcpy(&pair, bits + (offset + row) / 8, sizeof pair);
    const uint64_t byte = static_cast<uint8_t>((pair >> (offset % 8)) ^ -int{negated});
    uint64_t word = 0;
    std::memcpy(&word, &mask[row], sizeof word);
    // Spreads the eight bits over eight bytes.
    word &= (((byte * 0x0101010101010101) & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7;
    std::memcpy(&mask[row], &word, sizeof word);
  }
  for (; row < mask.size(); ++row) mask[row] &= arrow::bit_util::GetBit(bits, offset + row) != negated;
}

void KeepValid(const arrow::ArrayData& column, bool wanted, Mask mask) {
  if (!Validity(column).all()) {
    KeepBits(mask, !wanted, column.buffers[0]->data(), column.offset);
  } else if (!wanted) {
    std::ranges::fill(mask, 0);
  }
}

template <typename T>
LIMNO_VECTORIZED std::pair<T, T> Extremes(const T* values, size_t count) {
  T least = values[0];
  T most = values[0];
  for (size_t i = 1; i < count; ++i) {
    least = values[i] < least ? values[i] : least;
    most = values[i] > most ? values[i] : most;
  }
  return {least, most};
}

template <typename T>
void KeepNumbers(const Predicate& leaf, const T* values, Mask mask) {
  using Number = std::conditional_t<std::is_arithmetic_v<T>, T, Int128>;
  const auto narrow = [](const Value& value) { return static_cast<Number>(std::get<Widened<T>>(value)); };
  if (leaf.op != Op::kIn) {
    // The hardware's `<` is false for NaN, as is right for the greatest value.
    const Number bound = narrow(leaf.operand);
    if (leaf.op == Op::kLess) return KeepCheap(mask, leaf.negated, [=](size_t row) { return values[row] < bound; });
    return KeepCheap(mask, leaf.negated, [=](size_t row) { return values[row] <= bound; });
  }
  std::span<const Value> list = leaf.set->values();
  if constexpr (std::is_integral_v<T>) {
    // Of a long list, sorted rows can often have only a few values.
    if (list.size() > kShortList && !mask.empty()) {
      const auto [least, most] = Extremes(values, mask.size());
      list = {std::ranges::lower_bound(list, least, {}, narrow), std::ranges::upper_bound(list, most, {}, narrow)};
      if (list.empty()) return KeepCheap(mask, leaf.negated, [](size_t) { return false; });
    }
  }
  if (list.size() > kShortList || std::isnan(static_cast<double>(narrow(list.back())))) {
    return KeepCostly(mask, leaf.negated, [&](size_t row) { return leaf.set->Contains(Widened<T>{values[row]}); });
  }
  const auto keep_equal = [&](Mask target, bool negated, Number wanted) {
    KeepCheap(target, negated, [=](size_t row) { return values[row] == wanted; });
  };
  if (list.size() == 1) return keep_equal(mask, leaf.negated, narrow(list[0]));
  std::vector<uint8_t> unlisted(mask.size(), 1);
  for (const Value& value : list) keep_equal(leaf.negated ? mask : unlisted, true, narrow(value));
  if (!leaf.negated) Subtract(mask, unlisted.data());
}

void KeepStrings(const Predicate& leaf, const Strings& strings, Mask mask) {
  if (leaf.op == Op::kIn && leaf.set->values().size() > 1) {
    return KeepCostly(mask, leaf.negated, [&](size_t row) { return leaf.set->Contains(strings[row]); });
  }
  const std::string_view operand = std::get<std::string>(leaf.op == Op::kIn ? leaf.set->values()[0] : leaf.operand);
  switch (leaf.op) {
    case Op::kLess:
      return KeepCostly(mask, leaf.negated, [=](size_t row) { return strings[row] < operand; });
    case Op::kLessOrEqual:
      return KeepCostly(mask, leaf.negated, [=](size_t row) { return strings[row] <= operand; });
    case Op::kLike:
      return KeepCostly(mask, leaf.negated, [=](size_t row) { return MatchLike(operand, strings[row]); });
    default:
      return KeepCostly(mask, leaf.negated, [=](size_t row) { return strings[row] == operand; });
  }
}

void KeepBooleans(const Predicate& leaf, const Field& field, const arrow::ArrayData& column, Mask mask) {
  for (const bool answer : {false, true}) {
    const Value value = int64_t{answer};
    if (!MatchRow(leaf, {&field, 1}, {&value, 1})) KeepBits(mask, answer, column.buffers[1]->data(), column.offset);
  }
}

void Keep(const Predicate& predicate, Fields fields, const Batch& batch, Mask mask) {
  if (IsEmpty(mask)) return;
  if (predicate.op == Op::kAnd) {
    for (const Predicate& child : predicate.children) Keep(child, fields, batch, mask);
    return;
  }
  if (predicate.op == Op::kOr) {
    std::vector<uint8_t> unmatched(mask.begin(), mask.end());
    std::vector<uint8_t> matched;
    for (const Predicate& child : predicate.children) {
      matched = unmatched;
      Keep(child, fields, batch, matched);
      Subtract(unmatched, matched.data());
    }
    return Subtract(mask, unmatched.data());
  }
  const Field& field = *FindField(fields, predicate.field_id);
  const arrow::ArrayData& column = *batch.columns[&field - fields.data()];
  if (predicate.op == Op::kIsNull) return KeepValid(column, predicate.negated, mask);
  KeepValid(column, true, mask);
  if (field.type.id == TypeId::kBoolean) return KeepBooleans(predicate, field, column, mask);
  if (IsVariableWidth(field.type)) return KeepStrings(predicate, Strings(column), mask);
  VisitNumbers(column, [&](const auto* values) { KeepNumbers(predicate, values, mask); });
}

LIMNO_VECTORIZED uint32_t CountKept(Mask mask) {
  uint32_t count = 0;
  for (const uint8_t kept : mask) count += kept;
  return count;
}

// `mask` is padded with zeros to whole words.
std::vector<uint32_t> Positions(Mask mask) {
  const uint32_t count = CountKept(mask);
  std::vector<uint32_t> positions(count + 1);
  uint32_t* out = positions.data();
  for (uint32_t first = 0; first < mask.size(); first += 8) {
    uint64_t word = 0;
    std::memcpy(&word, &mask[first], sizeof word);
    if (word == 0) continue;
    for (uint32_t i = 0; i < 8; ++i) {
      *out = first + i;
      out += (word >> (8 * i)) & 1;
    }
  }
  positions.pop_back();
  return positions;
}

}  // namespace

Result<std::vector<uint32_t>> Evaluate(const Predicate& predicate, Fields fields, const Batch& batch,
                                       const Context& context) {
  LIMNO_TRY(context.CheckCancelled());
  std::vector<uint8_t> padded(arrow::bit_util::RoundUpToMultipleOf8(batch.rows));
  const Mask mask = Mask(padded).first(batch.rows);
  std::ranges::fill(mask, 1);
  Keep(predicate, fields, batch, mask);
  return Positions(padded);
}

}  // namespace limno
