#include <algorithm>
#include <bit>
#include <cstring>

#include <arrow/util/basic_decimal.h>

#include "merge/functions/functions.h"
#include "model/number_text.h"

namespace limno {
namespace {

// What an operation gives, if not a number.
enum class Lack : uint8_t { kNone, kNull, kOverflow, kZeroDivisor, kEndless };

// Each operation changes its first operand.
template <typename T>
struct Arithmetic {
  Arithmetic(const DataType& /*type*/, bool checks) : overflow(checks ? Lack::kOverflow : Lack::kNone) {}

  Lack Add(T& a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return __builtin_add_overflow(a, b, &a) ? overflow : Lack::kNone;
    } else {
      a += b;
      return Lack::kNone;
    }
  }

  Lack Subtract(T& a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return __builtin_sub_overflow(a, b, &a) ? overflow : Lack::kNone;
    } else {
      a -= b;
      return Lack::kNone;
    }
  }

  Lack Multiply(T& a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return __builtin_mul_overflow(a, b, &a) ? overflow : Lack::kNone;
    } else {
      a *= b;
      return Lack::kNone;
    }
  }

  Lack Divide(T& a, T b) const {
    if (std::is_integral_v<T> && b == 0) return Lack::kZeroDivisor;
    if (b == -1) return Multiply(a, b);
    a /= b;
    return Lack::kNone;
  }

  Lack overflow;
};

// As in Java, a result with too many digits is null. But sums of up to 18 digits are not held to their precision.
template <>
struct Arithmetic<Decimal> {
  using Wide = arrow::BasicDecimal256;

  Arithmetic(const DataType& type, bool /*checks*/)
      : precision(type.precision), scale(type.scale), limit(PowerOfTen(type.precision)) {}

  Lack Add(Decimal& a, Decimal b) const {
    Int128 sum = 0;
    if (__builtin_add_overflow(Int128{a}, Int128{b}, &sum)) return Lack::kNull;
    a = Decimal::From(sum);
    // Files keep such a decimal in 32 bits.
    if (precision <= 9) return sum == static_cast<int32_t>(sum) ? Lack::kNone : Lack::kOverflow;
    const bool fits = precision <= 18 ? sum == static_cast<int64_t>(sum) : sum < limit && sum > -limit;
    return fits ? Lack::kNone : Lack::kNull;
  }

  Lack Subtract(Decimal& a, Decimal b) const { return Add(a, Decimal::From(-Int128{b})); }

  Lack Multiply(Decimal& a, Decimal b) const { return Round(Widen(a) * Widen(b), Widen(PowerOfTen(scale)), a); }

  Lack Divide(Decimal& a, Decimal b) const {
    Int128 rest = b;
    if (rest == 0) return Lack::kZeroDivisor;
    while (rest % 2 == 0) rest /= 2;
    while (rest % 5 == 0) rest /= 5;
    if (Int128{a} % rest != 0) return Lack::kEndless;
    return Round(Widen(a) * Widen(PowerOfTen(scale)), Widen(b), a);
  }

  static Wide Widen(Int128 value) {
    return Wide(arrow::BasicDecimal128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)));
  }

  // Halves go away from zero.
  Lack Round(const Wide& dividend, const Wide& divisor, Decimal& out) const {
    Wide quotient;
    Wide remainder;
    std::ignore = dividend.Divide(divisor, &quotient, &remainder);
    if (Wide::Abs(remainder + remainder) >= Wide::Abs(divisor)) quotient += dividend.Sign() * divisor.Sign();
    const auto words = quotient.little_endian_array();
    out = {words[0], static_cast<int64_t>(words[1])};
    return quotient.FitsInPrecision(precision) ? Lack::kNone : Lack::kNull;
  }

  int32_t precision;
  int32_t scale;
  Int128 limit;
};

template <typename T>
class Calculator {
 public:
  struct State {
    T value;
    bool valid;
  };

  Calculator(const AggregateInput& input, T* out)
      : rows_(input.timeline.rows),
        values_(input.sources),
        valid_(input.sources),
        sums_(input.aggregate.function == Function::kSum),
        arithmetic_(input.type, sums_ ? input.aggregate.checks_sums : input.aggregate.checks_products),
        out_(out),
        present_(input.timeline.keys) {}

  void Clear(State& state) const { state = {}; }
  void Load(size_t i, State& state) const { state = {values_[rows_[i]], valid_[rows_[i]]}; }

  void Add(State& state, State value) {
    if (!state.valid) {
      state = value;
    } else if (value.valid) {
      Note(state, sums_ ? arithmetic_.Add(state.value, value.value) : arithmetic_.Multiply(state.value, value.value));
    }
  }

  void Retract(State& state, State value) {
    if (!value.valid || (!state.valid && !sums_)) return;
    if (!state.valid) state = {Zero(), true};
    Note(state, sums_ ? arithmetic_.Subtract(state.value, value.value) : arithmetic_.Divide(state.value, value.value));
  }

  void Emit(State state) {
    out_[keys_] = state.value;
    present_[keys_++] = state.valid;
  }

  /// The sums of a plain timeline, without a branch on where a key ends or on nulls.
  void SumPlainly(std::span<const Step> steps) {
    T sum{};
    uint8_t any = 0;
    uint8_t overflowed = 0;
    size_t keys = 0;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const bool goes_on = !steps[i].first;
      const bool valid = valid_[rows_[i]];
      sum = OrZero(sum, goes_on);
      overflowed |= static_cast<uint8_t>(arithmetic_.Add(sum, OrZero(values_[rows_[i]], valid)) != Lack::kNone);
      any = (any & uint8_t{goes_on}) | uint8_t{valid};
      keys += static_cast<size_t>(!goes_on);
      out_[keys - 1] = sum;
      present_[keys - 1] = any;
    }
    if (overflowed != 0) failure_ = Lack::kOverflow;
  }

  Lack failure() const { return failure_; }
  std::span<const uint8_t> present() const { return present_; }

 private:
  // Only the negative zero leaves every real as it is.
  static T Zero() {
    if constexpr (std::is_floating_point_v<T>) {
      return -T{};
    } else {
      return T{};
    }
  }

  static T OrZero(T value, bool kept) {
    if constexpr (std::is_floating_point_v<T>) {
      using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
      const Bits mask = -Bits{kept};
      return std::bit_cast<T>((std::bit_cast<Bits>(value) & mask) | (std::bit_cast<Bits>(Zero()) & ~mask));
    } else {
      return static_cast<T>(value * T{kept});
    }
  }

  void Note(State& state, Lack lack) {
    if (lack == Lack::kNone) [[likely]]
      return;
    state = {};
    if (lack != Lack::kNull) failure_ = lack;
  }

  std::span<const RowRef> rows_;
  Views<Fixed<T>> values_;
  Views<Presence> valid_;
  bool sums_;
  Arithmetic<T> arithmetic_;
  T* out_;
  std::vector<uint8_t> present_;
  size_t keys_ = 0;
  Lack failure_ = Lack::kNone;
};

template <typename T>
Result<Column> CalculateAs(const AggregateInput& input) {
  const auto keys = static_cast<int64_t>(input.timeline.keys);
  const std::shared_ptr<arrow::Buffer> values = LIMNO_TRY(Allocate<T>(keys, input.context));
  Calculator<T> calculator(input, values->mutable_data_as<T>());
  const bool plain = std::is_arithmetic_v<T> && input.timeline.plain && input.aggregate.function == Function::kSum;
  if constexpr (std::is_arithmetic_v<T>) {
    if (plain) calculator.SumPlainly(input.timeline.steps);
  }
  if (!plain) Reduce(input.timeline, calculator);
  switch (calculator.failure()) {
    case Lack::kOverflow:
      return Invalid("a {} does not fit in {}", NameOf(input.aggregate.function), ToString(input.type));
    case Lack::kZeroDivisor:
      return Invalid("a zero cannot be retracted from a product");
    case Lack::kEndless:
      return Invalid("a retraction divides a product into a decimal that never ends");
    default:
      break;
  }
  return ColumnOf(input, calculator.present(), {values});
}

}  // namespace

Result<Column> Calculate(const AggregateInput& input) {
  return VisitNumbers(*input.sources[0], [&]<typename T>(const T*) { return CalculateAs<T>(input); });
}

}  // namespace limno
