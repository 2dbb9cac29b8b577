#include "file/orc/stripe_stats.h"

#include <cmath>

#include "file/orc/stored_schema.h"

namespace limno {
namespace {

// Null unless the statistics are of this kind and have both bounds.
template <typename Kind>
const Kind* Bounded(const orc::ColumnStatistics& column) {
  const auto* stats = dynamic_cast<const Kind*>(&column);
  return stats != nullptr && stats->hasMinimum() && stats->hasMaximum() ? stats : nullptr;
}

// Java leaves out trailing zeros.
Value Unscaled(const orc::Decimal& decimal, int32_t scale) {
  if (decimal.scale < 0 || decimal.scale > scale) return {};
  Int128 value = (Int128{decimal.value.getHighBits()} << 64) | decimal.value.getLowBits();
  for (int32_t i = decimal.scale; i < scale; ++i) {
    if (__builtin_mul_overflow(value, 10, &value)) return {};
  }
  return value;
}

Value Ticks(int64_t millis, int64_t margin, const DataType& type) {
  const Int128 ticks = (Int128{millis} + margin) * (TicksPerSecond(type) / 1'000);
  return ticks == static_cast<int64_t>(ticks) ? Value(static_cast<int64_t>(ticks)) : Value();
}

ColumnStats BoundsOf(const orc::ColumnStatistics& column, const DataType& type, bool in_utc) {
  if (const auto* stats = Bounded<orc::IntegerColumnStatistics>(column)) {
    return {stats->getMinimum(), stats->getMaximum()};
  }
  if (const auto* stats = Bounded<orc::DateColumnStatistics>(column)) {
    return {int64_t{stats->getMinimum()}, int64_t{stats->getMaximum()}};
  }
  if (const auto* stats = Bounded<orc::StringColumnStatistics>(column)) {
    return {stats->getMinimum(), stats->getMaximum()};
  }
  if (const auto* stats = Bounded<orc::DecimalColumnStatistics>(column)) {
    return {Unscaled(stats->getMinimum(), type.scale), Unscaled(stats->getMaximum(), type.scale)};
  }
  if (const auto* stats = Bounded<orc::DoubleColumnStatistics>(column)) {
    // A NaN that starts a row group hides the group's other values from the bounds. The sum gives it away.
    if (stats->hasSum() && !std::isnan(stats->getSum())) return {stats->getMinimum(), stats->getMaximum()};
  }
  if (const auto* stats = Bounded<orc::TimestampColumnStatistics>(column); stats != nullptr && IsTimestamp(type)) {
    // Writers are out by a second around 1970, and by a zone's offset in several ways.
    const int64_t margin = in_utc ? 1'001 : 86'400'000;
    return {Ticks(stats->getMinimum(), -margin, type), Ticks(stats->getMaximum(), margin, type)};
  }
  return {};
}

}  // namespace

ColumnStats ToColumnStats(const orc::Statistics& stripe, const orc::Type& stored, const DataType& type, int64_t rows,
                          bool in_utc) {
  if (IsNested(type) || !HoldsValuesOf(stored, type) || stored.getColumnId() >= stripe.getNumberOfColumns()) return {};
  const orc::ColumnStatistics& column = *stripe.getColumnStatistics(stored.getColumnId());
  // The bounds of CHAR are padded.
  ColumnStats stats = stored.getKind() == orc::CHAR ? ColumnStats{} : BoundsOf(column, type, in_utc);
  const bool counted = std::cmp_equal(stripe.getColumnStatistics(0)->getNumberOfValues(), rows);
  if (counted && std::cmp_less_equal(column.getNumberOfValues(), rows)) {
    stats.null_count = rows - static_cast<int64_t>(column.getNumberOfValues());
  }
  return stats;
}

}  // namespace limno
