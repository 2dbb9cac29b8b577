#include "iceberg/metadata/transform.h"

#include <algorithm>
#include <array>

#include <arrow/util/base64.h>

#include "base/text.h"
#include "base/try.h"
#include "model/domain.h"
#include "model/time_text.h"
#include "model/value_text.h"

namespace limno::iceberg {
namespace {

using enum Transform::Kind;

// In the order of `Transform::Kind`.
constexpr std::array<std::string_view, 8> kNames{"identity", "bucket", "truncate", "year",
                                                 "month",    "day",    "hour",     "void"};

bool HasParameter(Transform::Kind kind) { return kind == kBucket || kind == kTruncate; }

bool Accepts(Transform::Kind kind, const DataType& source) {
  switch (kind) {
    case kBucket:
      return !IsNested(source) && !IsReal(source) && source.id != TypeId::kBoolean;
    case kTruncate:
      return (IsNumber(source) && !IsReal(source)) || IsText(source) || source.id == TypeId::kVarBinary;
    case kYear:
    case kMonth:
    case kDay:
      return source.id == TypeId::kDate || IsTimestamp(source);
    case kHour:
      return IsTimestamp(source);
    default:
      return !IsNested(source);
  }
}

// As Java's `LocalTime.toString`.
std::string TimeText(int64_t micros) {
  std::string text;
  const int64_t fraction = FloorModulo(micros, 1'000'000);
  AppendTime(text, FloorDivide(micros, 1'000'000), fraction * 1000, fraction == 0 ? 0 : (fraction % 1000 == 0 ? 3 : 6));
  if (micros % 60'000'000 == 0) text.resize(text.size() - 3);
  return text;
}

std::string TimestampText(int64_t ticks, const DataType& type) {
  const int64_t per_second = TicksPerSecond(type);
  const int64_t seconds = FloorDivide(ticks, per_second);
  std::string text;
  AppendDate(text, FloorDivide(seconds, kSecondsPerDay));
  AppendTime(text += 'T', FloorModulo(seconds, kSecondsPerDay),
             FloorModulo(ticks, per_second) * (kNanosPerSecond / per_second), 0);
  return type.id == TypeId::kTimestampTz ? text + "+00:00" : text;
}

}  // namespace

Transform ParseTransform(std::string_view text) {
  const std::string lower = Lower(text);
  const size_t open = lower.find('[');
  const auto kind = static_cast<Transform::Kind>(std::ranges::find(kNames, lower.substr(0, open)) - kNames.begin());
  if (kind != kUnknown && !HasParameter(kind) && open == std::string::npos) return {kind};
  if (HasParameter(kind) && lower.ends_with(']')) {
    const Result<int64_t> parameter = ParseInteger(text.substr(open + 1, text.size() - open - 2));
    if (parameter.ok() && *parameter > 0 && *parameter <= INT32_MAX) return {kind, static_cast<int32_t>(*parameter)};
  }
  return {.kind = kUnknown, .unknown = std::string(text)};
}

std::string ToString(const Transform& transform) {
  if (transform.kind == kUnknown) return transform.unknown;
  const std::string_view name = kNames[static_cast<size_t>(transform.kind)];
  return HasParameter(transform.kind) ? std::format("{}[{}]", name, transform.parameter) : std::string(name);
}

Status CheckTransform(const Transform& transform, const DataType& source) {
  if (transform.kind == kUnknown) {
    return Unsupported(
        "the transform \"{}\" is not supported; Limno has identity, bucket[N], truncate[W], year, month, day, hour and "
        "void",
        transform.unknown);
  }
  if (HasParameter(transform.kind) && transform.parameter <= 0) {
    return Invalid("the transform {} needs a number above 0", ToString(transform));
  }
  if (Accepts(transform.kind, source)) return {};
  return Invalid("the transform {} does not apply to {}", ToString(transform), limno::ToString(source));
}

DataType ResultType(const Transform& transform, const DataType& source) {
  if (transform.kind == kUnknown) return {.id = TypeId::kVarChar, .precision = kUnlimitedLength};
  if (transform.kind == kDay) return {.id = TypeId::kDate};
  if (transform.kind != kIdentity && transform.kind != kTruncate && transform.kind != kVoid) {
    return {.id = TypeId::kInt};
  }
  DataType result = source;
  result.nullable = true;
  return result;
}

std::string HumanText(const Transform& transform, const DataType& result, const Value& value) {
  if (const auto* bytes = std::get_if<std::string>(&value); bytes != nullptr && !IsText(result)) {
    return result.id == TypeId::kUuid ? FormatValue(value, result) : arrow::util::base64_encode(*bytes);
  }
  const auto* count = std::get_if<int64_t>(&value);
  if (count == nullptr) return JavaText(value, result);
  if (transform.kind == kYear) return std::format("{:04}", 1970 + *count);
  if (transform.kind == kMonth) {
    return std::format("{:04}-{:02}", 1970 + FloorDivide(*count, 12), 1 + FloorModulo(*count, 12));
  }
  if (transform.kind == kHour) {
    return std::format("{}-{:02}", FormatValue(FloorDivide(*count, 24), {.id = TypeId::kDate}),
                       FloorModulo(*count, 24));
  }
  if (result.id == TypeId::kTime) return TimeText(*count);
  return IsTimestamp(result) ? TimestampText(*count, result) : FormatValue(value, result);
}

}  // namespace limno::iceberg
