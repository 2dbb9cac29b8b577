#include "model/statistics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>

#include "model/cells.h"
#include "model/domain.h"
#include "model/schema.h"
#include "model/vectorized.h"

namespace limno {
namespace {

struct Bounds {
  Value min;
  Value max;
};

// Integers that order as floats do, and back: the compiler vectorizes their minimum, and NaNs land at either end.
template <typename Bits>
Bits FlipNegative(Bits bits) {
  return bits ^ ((bits >> (sizeof bits * 8 - 1)) & std::numeric_limits<Bits>::max());
}

template <typename T, typename Get>
LIMNO_VECTORIZED std::pair<T, T> MinMax(const Validity& valid, int64_t rows, Get get) {
  int64_t row = 0;
  while (!valid[row]) ++row;
  T min = get(row);
  T max = min;
  const auto add = [&](T value) {
    min = value < min ? value : min;
    max = value > max ? value : max;
  };
  if (valid.all()) {
    for (; row < rows; ++row) add(get(row));
  } else {
    for (; row < rows; ++row) add(valid[row] ? get(row) : min);
  }
  return {min, max};
}

template <typename T>
Bounds NumberBounds(const T* values, const Validity& valid, int64_t rows) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
    const auto [min, max] =
        MinMax<Bits>(valid, rows, [=](int64_t row) { return FlipNegative(std::bit_cast<Bits>(values[row])); });
    return {double{std::bit_cast<T>(FlipNegative(min))}, double{std::bit_cast<T>(FlipNegative(max))}};
  } else {
    using Number = std::conditional_t<std::is_integral_v<T>, T, Int128>;
    const auto [min, max] = MinMax<Number>(valid, rows, [=](int64_t row) -> Number { return values[row]; });
    return {Widened<T>{min}, Widened<T>{max}};
  }
}

// The first eight bytes as a number, padded with zeros. `end` is where readable memory stops.
uint64_t Prefix(std::string_view text, const char* end) {
  uint64_t word = 0;
  if (end - text.data() >= 8) {
    std::memcpy(&word, text.data(), 8);
  } else if (!text.empty()) {
    std::memcpy(&word, text.data(), text.size());
  }
  return std::byteswap(word) & (text.size() >= 8 ? ~uint64_t{0} : ~(~uint64_t{0} >> (text.size() * 8)));
}

Bounds StringBounds(const Strings& strings, const Validity& valid, int64_t rows) {
  const char* end = strings.bytes + strings.offsets[rows];
  int64_t row = 0;
  while (!valid[row]) ++row;
  std::string_view min = strings[row];
  std::string_view max = min;
  uint64_t min_prefix = Prefix(min, end);
  uint64_t max_prefix = min_prefix;
  for (; row < rows; ++row) {
    const std::string_view text = strings[row];
    const uint64_t prefix = Prefix(text, end);
    if ((prefix > min_prefix && prefix < max_prefix) || !valid[row]) continue;
    if (prefix <= min_prefix && text < min) std::tie(min, min_prefix) = std::pair(text, prefix);
    if (prefix >= max_prefix && text > max) std::tie(max, max_prefix) = std::pair(text, prefix);
  }
  return {std::string(min), std::string(max)};
}

Bounds BoundsOf(const arrow::ArrayData& column) {
  const Validity valid(column);
  if (arrow::is_base_binary_like(column.type->id())) return StringBounds(Strings(column), valid, column.length);
  if (column.type->id() == arrow::Type::BOOL) {
    const auto [min, max] = MinMax<int64_t>(valid, column.length, [&](int64_t row) -> int64_t {
      return arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row);
    });
    return {min, max};
  }
  return VisitNumbers(column, [&](const auto* values) { return NumberBounds(values, valid, column.length); });
}

bool IsNan(const Value& value) { return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value)); }

Bounds BoundsWithoutNans(const arrow::ArrayData& column, int64_t& nans) {
  const Validity valid(column);
  const Reals reals(column);
  int64_t min = INT64_MAX;
  int64_t max = INT64_MIN;
  for (int64_t row = 0; row < column.length; ++row) {
    if (!valid[row]) continue;
    if (std::isnan(reals[row])) {
      ++nans;
      continue;
    }
    const int64_t ordered = FlipNegative(std::bit_cast<int64_t>(reals[row]));
    min = std::min(min, ordered);
    max = std::max(max, ordered);
  }
  if (min > max) return {};
  return {std::bit_cast<double>(FlipNegative(min)), std::bit_cast<double>(FlipNegative(max))};
}

bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

// The bytes that the first `length` units take.
size_t PrefixBytes(std::string_view value, bool text, size_t length) {
  size_t end = 0;
  for (; length > 0 && end < value.size(); --length) {
    ++end;
    while (text && end < value.size() && IsContinuation(value[end])) ++end;
  }
  return end;
}

// Raises the last unit that can be raised, and drops those after it. Raising only a final byte keeps UTF-8 valid.
bool Raise(std::string& prefix, bool text) {
  while (!prefix.empty()) {
    const auto last = static_cast<uint8_t>(prefix.back());
    if (text ? last != 0x7f && last < 0xbf : last != 0xff) {
      ++prefix.back();
      return true;
    }
    while (text && prefix.size() > 1 && IsContinuation(prefix.back())) prefix.pop_back();
    prefix.pop_back();
  }
  return false;
}

}  // namespace

ColumnStats TruncateBounds(ColumnStats stats, const DataType& type, size_t length) {
  auto* min = std::get_if<std::string>(&stats.min);
  auto* max = std::get_if<std::string>(&stats.max);
  if (min == nullptr || max == nullptr || type.id == TypeId::kUuid) return stats;
  min->resize(PrefixBytes(*min, IsText(type), length));
  if (const size_t kept = PrefixBytes(*max, IsText(type), length); kept < max->size()) {
    max->resize(kept);
    if (!Raise(*max, IsText(type))) return {.null_count = stats.null_count};
  }
  return stats;
}

void StatsCollector::Add(const arrow::ArrayData& column) {
  StatsCollector added;
  added.null_count_ = column.GetNullCount();
  if (added.null_count_ < column.length && !arrow::is_nested(column.type->id())) {
    Bounds bounds = BoundsOf(column);
    if (IsNan(bounds.min) || IsNan(bounds.max)) bounds = BoundsWithoutNans(column, added.nan_count_);
    added.min_ = std::move(bounds.min);
    added.max_ = std::move(bounds.max);
  }
  Add(added);
}

void StatsCollector::Add(const StatsCollector& other) {
  null_count_ += other.null_count_;
  nan_count_ += other.nan_count_;
  if (IsNull(other.min_)) return;
  if (IsNull(min_) || Compare(other.min_, min_) < 0) min_ = other.min_;
  if (Compare(other.max_, max_) > 0) max_ = other.max_;
}

ColumnStats StatsCollector::stats() const {
  return nan_count_ > 0 ? ColumnStats{.null_count = null_count_} : ColumnStats{min_, max_, null_count_};
}

ColumnStats StatsCollector::CountingNans(const DataType& type) const {
  return {min_, max_, null_count_, IsReal(type) ? std::optional(nan_count_) : std::nullopt};
}

}  // namespace limno
