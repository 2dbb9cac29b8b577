#include "paimon/write/record_expiry.h"

#include "base/try.h"

namespace limno::paimon {

Result<RecordExpiry> RecordExpiryAt(const TableSchema& schema, int64_t now_millis) {
  using enum Predicate::Op;
  // A BIGINT from here on counts milliseconds, and below it seconds.
  constexpr int64_t kFirstMillis = 1'000'000'000'000;
  if (schema.options.record_life_millis == 0) return RecordExpiry{};
  const Field* field = FindField(schema.fields, schema.options.record_time_field);
  const bool is_time = field != nullptr && (IsTimestamp(field->type) || field->type.id == TypeId::kInt ||
                                            field->type.id == TypeId::kBigInt);
  if (!is_time || !schema.keyed())
    return Invalid(
        "option record-level.expire-time needs a primary key, and an INT, BIGINT or TIMESTAMP column as "
        "record-level.time-field");

  const auto below = [&](int64_t bound) { return Predicate{.op = kLess, .field_id = field->id, .operand = bound}; };
  const auto from = [&](int64_t bound) {
    return Predicate{.op = kLess, .field_id = field->id, .negated = true, .operand = bound};
  };
  const Predicate unknown{.op = kIsNull, .field_id = field->id};
  const int64_t seconds = (now_millis / 1000) - (schema.options.record_life_millis / 1000);
  if (seconds < 0) return RecordExpiry{};
  if (field->type.id != TypeId::kBigInt) {
    const int64_t bound =
        IsTimestamp(field->type) ? seconds * TicksPerSecond(field->type) : std::min<int64_t>(seconds, INT32_MAX);
    return RecordExpiry{Combine(kOr, {unknown, from(bound)}), below(bound)};
  }
  const int64_t millis = std::max(seconds * 1000, kFirstMillis);
  return RecordExpiry{Combine(kOr, {unknown, Combine(kAnd, {from(seconds), below(kFirstMillis)}), from(millis)}),
                      Combine(kOr, {below(seconds), Combine(kAnd, {from(kFirstMillis), below(millis)})})};
}

}  // namespace limno::paimon
