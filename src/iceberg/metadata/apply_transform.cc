#include <algorithm>

#include <arrow/type_traits.h>

#include "base/murmur.h"
#include "iceberg/metadata/transform.h"
#include "model/buffers.h"
#include "model/characters.h"
#include "model/nested.h"
#include "model/number_bytes.h"
#include "model/time_text.h"
#include "model/vectorized.h"

// The loops also compute whatever lies under a null, so none of them may fail on any bits.
namespace limno::iceberg {
namespace {

using enum Transform::Kind;

template <typename T, typename Cell>
LIMNO_VECTORIZED void FillCells(T* out, int64_t rows, Cell cell) {
  for (int64_t row = 0; row < rows; ++row) out[row] = cell(row);
}

// Counts in eras of 400 years whose years start in March, so that a leap day comes last.
int64_t MonthsOfDays(int64_t days) {
  constexpr int64_t kDaysPerEra = 146'097;
  const int64_t since_march_of_year_0 = days + 719'468;
  const auto of_era = static_cast<uint32_t>(FloorModulo(since_march_of_year_0, kDaysPerEra));
  const uint32_t year = (of_era - (of_era / 1460) + (of_era / 36'524) - (of_era / 146'096)) / 365;
  const uint32_t of_year = of_era - ((365 * year) + (year / 4) - (year / 100));
  return (((FloorDivide(since_march_of_year_0, kDaysPerEra) * 400) + year - 1970) * 12) + 2 + ((5 * of_year + 2) / 153);
}

struct Kernel {
  const Transform& transform;
  const DataType& source;
  const arrow::ArrayData& values;
  const Context& context;

  Result<Column> Bucket() const {
    // The remainder by two multiplications.
    const auto buckets = static_cast<uint64_t>(transform.parameter);
    const auto bucket = [buckets, inverse = (UINT64_MAX / buckets) + 1](std::string_view bytes) {
      const uint64_t fraction = inverse * (Murmur3(bytes, 0) & INT32_MAX);
      return static_cast<int32_t>((static_cast<unsigned __int128>(fraction) * buckets) >> 64);
    };
    if (arrow::is_base_binary_like(values.type->id())) {
      return Map([=, strings = Strings(values)](int64_t row) { return bucket(strings[row]); });
    }
    if (source.id == TypeId::kDecimal) {
      const auto* decimals = values.GetValues<Decimal>(1);
      return Map([=](int64_t row) { return bucket(DecimalBytes(decimals[row]).view()); });
    }
    if (IsTimestamp(source) && TicksPerSecond(source) == kNanosPerSecond) {
      const auto* nanos = values.GetValues<int64_t>(1);
      return Map([=](int64_t row) { return bucket(BytesIn(FloorDivide(nanos[row], 1000))); });
    }
    return WithIntegers([&](const auto* integers) {
      return Map([=](int64_t row) { return bucket(BytesIn(int64_t{integers[row]})); });
    });
  }

  // At the low end of a type's range the result wraps around, as Java's does.
  Result<Column> Truncate() const {
    if (arrow::is_base_binary_like(values.type->id())) return TruncateStrings();
    const int32_t width = transform.parameter;
    if (source.id == TypeId::kDecimal) {
      return Map([width, decimals = values.GetValues<Decimal>(1)](int64_t row) {
        const Int128 value = decimals[row];
        const auto rest = static_cast<unsigned __int128>(FloorModulo(static_cast<int64_t>(value % width), width));
        return Decimal::From(static_cast<Int128>(value - rest));
      });
    }
    return WithIntegers([&]<typename T>(const T* integers) {
      return Map([=](int64_t row) {
        return static_cast<T>(integers[row] - static_cast<uint64_t>(FloorModulo(integers[row], width)));
      });
    });
  }

  Result<Column> TruncateStrings() const {
    const Strings strings(values);
    const int64_t rows = values.length;
    const auto width = static_cast<size_t>(transform.parameter);
    const bool by_character = IsText(source);
    const int64_t end = rows == 0 ? 0 : strings.offsets[rows];
    const int64_t most = std::min(end, rows * transform.parameter * (by_character ? 4 : 1));
    const auto offsets = LIMNO_TRY(Allocate<int32_t>(rows + 1, context));
    const auto bytes = LIMNO_TRY(Allocate<char>(most + int64_t{kShortCopy}, context));
    int32_t* ends = offsets->mutable_data_as<int32_t>();
    char* out = bytes->mutable_data_as<char>();
    ends[0] = 0;
    for (int64_t row = 0; row < rows; ++row) {
      std::string_view kept = strings[row];
      if (kept.size() > width) {
        kept = by_character ? FirstCharacters(kept.substr(0, 4 * width), transform.parameter) : kept.substr(0, width);
      }
      CopyString(out + ends[row], kept.data(), kept.size(), end - strings.offsets[row]);
      ends[row + 1] = ends[row] + static_cast<int32_t>(kept.size());
    }
    return Finish({offsets, bytes});
  }

  Result<Column> CountUnits() const {
    if (source.id == TypeId::kDate) {
      return CountFromDays([days = values.GetValues<int32_t>(1)](int64_t row) { return int64_t{days[row]}; });
    }
    return TicksPerSecond(source) == kNanosPerSecond ? CountFromTicks<kNanosPerSecond>() : CountFromTicks<1'000'000>();
  }

  template <int64_t kTicksPerSecond>
  Result<Column> CountFromTicks() const {
    const auto* ticks = values.GetValues<int64_t>(1);
    if (transform.kind != kHour) {
      return CountFromDays([=](int64_t row) { return FloorDivide(ticks[row], kTicksPerSecond * kSecondsPerDay); });
    }
    return Map([=](int64_t row) {
      const int64_t hours = FloorDivide(ticks[row], kTicksPerSecond * 3600);
      return static_cast<int32_t>(std::clamp<int64_t>(hours, INT32_MIN, INT32_MAX));
    });
  }

  template <typename Days>
  Result<Column> CountFromDays(Days days) const {
    if (transform.kind == kDay) return Map([=](int64_t row) { return static_cast<int32_t>(days(row)); });
    if (transform.kind == kMonth)
      return Map([=](int64_t row) { return static_cast<int32_t>(MonthsOfDays(days(row))); });
    return Map([=](int64_t row) { return static_cast<int32_t>(FloorDivide(MonthsOfDays(days(row)), 12)); });
  }

  // Iceberg has no narrower ones.
  template <typename Visitor>
  Result<Column> WithIntegers(Visitor visit) const {
    return values.type->bit_width() == 32 ? visit(values.GetValues<int32_t>(1)) : visit(values.GetValues<int64_t>(1));
  }

  template <typename Cell>
  Result<Column> Map(Cell cell) const {
    using T = decltype(cell(0));
    const std::shared_ptr<arrow::Buffer> cells = LIMNO_TRY(Allocate<T>(values.length, context));
    FillCells(cells->mutable_data_as<T>(), values.length, cell);
    return Finish({cells});
  }

  Result<Column> Finish(arrow::BufferVector buffers) const {
    buffers.insert(buffers.begin(), LIMNO_TRY(NullsOf(values, context)));
    return arrow::ArrayData::Make(ToArrow(ResultType(transform, source)), values.length, std::move(buffers),
                                  values.GetNullCount());
  }
};

}  // namespace

Result<Column> ApplyTransform(const Transform& transform, const DataType& source, const Column& values,
                              const Context& context) {
  const Kernel kernel{transform, source, *values, context};
  switch (transform.kind) {
    case kIdentity:
      return values;
    case kBucket:
      return kernel.Bucket();
    case kTruncate:
      return kernel.Truncate();
    case kVoid:
      return Repeat({}, source, values->length, context);
    case kUnknown:
      return CheckTransform(transform, source).error();
    default:
      return kernel.CountUnits();
  }
}

}  // namespace limno::iceberg
