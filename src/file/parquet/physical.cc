#include "file/parquet/physical.h"

#include <cstring>

#include <arrow/util/bit_util.h>
#include <parquet/schema.h>

#include "file/iceberg_dialect.h"
#include "model/buffers.h"
#include "model/schema.h"

namespace limno {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;
using Physical = parquet::Type;

constexpr int64_t kJulianDayOf1970 = 2'440'588;
constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr int64_t kNanosPerDay = 86'400 * kNanosPerSecond;

struct [[gnu::packed]] Int96 {
  int64_t nanos_of_day;  // Java writes negative ones before 1970.
  int32_t julian_day;
};

template <typename T, typename Make>
Result<Buffer> Generate(int64_t count, const Context& context, Make make) {
  Buffer buffer = LIMNO_TRY(Allocate<T>(count, context));
  T* out = buffer->mutable_data_as<T>();
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(make(i));
  return buffer;
}

template <typename T>
T FloorDivide(T value, T divisor) {
  return (value / divisor) - static_cast<T>(value % divisor < 0);
}

Decimal FromBigEndian(std::string_view bytes) {
  unsigned __int128 value = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
  for (const char byte : bytes) value = (value << 8) | static_cast<uint8_t>(byte);
  return Decimal::From(static_cast<Int128>(value));
}

// 0 if the column does not say.
int64_t StoredTicksPerSecond(const parquet::ColumnDescriptor& column) {
  using Unit = parquet::LogicalType::TimeUnit;
  Unit::unit unit = Unit::UNKNOWN;
  const parquet::LogicalType* logical = column.logical_type().get();
  if (const auto* time = dynamic_cast<const parquet::TimeLogicalType*>(logical)) unit = time->time_unit();
  if (const auto* stamp = dynamic_cast<const parquet::TimestampLogicalType*>(logical)) unit = stamp->time_unit();
  if (unit == Unit::UNKNOWN) return 0;
  if (unit == Unit::MILLIS) return 1'000;
  return unit == Unit::MICROS ? 1'000'000 : kNanosPerSecond;
}

// Returns null where the types do not fit, as do the two functions after it.
Result<Buffer> ToTimestamps(const PhysicalValues& values, const parquet::ColumnDescriptor& column, const DataType& type,
                            const Context& context) {
  const int64_t wanted = TicksPerSecond(type);
  const int64_t stored = StoredTicksPerSecond(column);
  const bool is_int96 = column.physical_type() == Physical::INT96;
  if (!is_int96 && column.physical_type() != Physical::INT64) return Buffer{};
  if (!is_int96 && (stored == wanted || stored == 0)) return values.fixed;
  bool overflowed = false;
  Buffer ticks = LIMNO_TRY(Generate<int64_t>(values.count, context, [&](int64_t i) -> int64_t {
    if (values.validity && !arrow::bit_util::GetBit(values.validity->data(), i)) return 0;
    Int128 wide = 0;
    if (is_int96) {
      const Int96 value = values.fixed->data_as<Int96>()[i];
      wide = (Int128{value.julian_day - kJulianDayOf1970} * 86'400 * wanted) +
             FloorDivide<int64_t>(value.nanos_of_day, kNanosPerSecond / wanted);
    } else {
      const int64_t value = values.fixed->data_as<int64_t>()[i];
      wide = stored > wanted ? FloorDivide(value, stored / wanted) : Int128{value} * (wanted / stored);
    }
    overflowed |= wide != static_cast<int64_t>(wide);
    return static_cast<int64_t>(wide);
  }));
  if (!overflowed) return ticks;
  return Unsupported("column {} has a value that Arrow cannot hold as {}; nanoseconds reach from 1677 to 2262",
                     column.name(), ToString(type));
}

template <typename Stored>
Result<Buffer> FromNumbers(const PhysicalValues& values, const parquet::ColumnDescriptor& column, const DataType& type,
                           const Context& context) {
  const Stored* stored = values.fixed->data_as<Stored>();
  const auto as = [&]<typename T>(T /*tag*/) -> Result<Buffer> {
    if constexpr (std::is_same_v<T, Stored>) return values.fixed;
    if constexpr (std::is_integral_v<T> != std::is_integral_v<Stored>) return Buffer{};
    if constexpr (sizeof(Stored) == 8 && sizeof(T) < 8) return Buffer{};
    return Generate<T>(values.count, context, [=](int64_t i) { return stored[i]; });
  };
  switch (type.id) {
    case TypeId::kTinyInt:
      return as(int8_t{});
    case TypeId::kSmallInt:
      return as(int16_t{});
    case TypeId::kInt:
    case TypeId::kDate:
      return as(int32_t{});
    case TypeId::kBigInt:
      return as(int64_t{});
    case TypeId::kFloat:
      return as(float{});
    case TypeId::kDouble:
      return as(double{});
    case TypeId::kTime: {
      const int64_t to = TicksPerSecond(type);
      const int64_t from = StoredTicksPerSecond(column);
      if (from == 0 || from == to) return type.precision <= 3 ? as(int32_t{}) : as(int64_t{});
      const auto rescale = [=](int64_t i) { return static_cast<Int128>(stored[i]) * to / from; };
      return type.precision <= 3 ? Generate<int32_t>(values.count, context, rescale)
                                 : Generate<int64_t>(values.count, context, rescale);
    }
    case TypeId::kDecimal:
      if (!std::is_integral_v<Stored>) return Buffer{};
      return Generate<Decimal>(values.count, context, [=](int64_t i) { return Decimal::From(stored[i]); });
    default:
      return Buffer{};
  }
}

Result<Buffer> ToFixedWidth(const PhysicalValues& values, const parquet::ColumnDescriptor& column, const DataType& type,
                            const Context& context) {
  if (IsTimestamp(type)) return ToTimestamps(values, column, type, context);
  if (type.id == TypeId::kDecimal && column.logical_type()->is_decimal() && column.type_scale() != type.scale) {
    return Buffer{};
  }
  const auto* bytes = values.fixed->data_as<char>();
  switch (column.physical_type()) {
    case Physical::BOOLEAN:
      if (type.id != TypeId::kBoolean) return Buffer{};
      return MakeBitmap(values.count, context, [=](int64_t i) { return bytes[i] != 0; });
    case Physical::INT32:
      if (column.sort_order() == parquet::SortOrder::UNSIGNED)
        return FromNumbers<uint32_t>(values, column, type, context);
      return FromNumbers<int32_t>(values, column, type, context);
    case Physical::INT64:
      if (column.sort_order() == parquet::SortOrder::UNSIGNED)
        return FromNumbers<uint64_t>(values, column, type, context);
      return FromNumbers<int64_t>(values, column, type, context);
    case Physical::FLOAT:
      return FromNumbers<float>(values, column, type, context);
    case Physical::DOUBLE:
      return FromNumbers<double>(values, column, type, context);
    default:
      if (type.id != TypeId::kDecimal || column.physical_type() == Physical::INT96) return Buffer{};
      const auto* offsets = values.fixed->data_as<int32_t>();
      const size_t width = column.type_length();
      return Generate<Decimal>(values.count, context, [&](int64_t i) {
        if (!values.bytes) return FromBigEndian({bytes + (i * width), width});
        return FromBigEndian(std::string_view(*values.bytes).substr(offsets[i], offsets[i + 1] - offsets[i]));
      });
  }
}

template <typename Stored>
Result<Buffer> ToNumbers(const arrow::ArrayData& values, const Context& context) {
  return VisitNumbers(values, [&]<typename T>(const T* numbers) -> Result<Buffer> {
    if (sizeof(T) == sizeof(Stored)) {
      return arrow::SliceBuffer(values.buffers[1], values.offset * sizeof(T), values.length * sizeof(T));
    }
    return Generate<Stored>(values.length, context, [=](int64_t i) { return Widened<T>{numbers[i]}; });
  });
}

Result<Buffer> ToFixedBytes(const arrow::ArrayData& values, const parquet::ColumnDescriptor& column,
                            const DataType& type) {
  const Strings strings(values);
  for (int64_t i = 0; i < values.length; ++i) {
    const int64_t length = std::ssize(strings[i]);
    if (length != column.type_length()) return WrongLength(column.name(), type, length);
  }
  return arrow::SliceBuffer(values.buffers[2], strings.offsets[0], values.length * column.type_length());
}

}  // namespace

Result<Column> FromPhysical(const PhysicalValues& values, const parquet::ColumnDescriptor& column, const DataType& type,
                            const Context& context) {
  arrow::BufferVector buffers{values.validity};
  if (!IsVariableWidth(type)) {
    buffers.push_back(LIMNO_TRY(ToFixedWidth(values, column, type, context)));
  } else if (column.physical_type() == Physical::FIXED_LEN_BYTE_ARRAY) {
    const int64_t width = column.type_length();
    buffers.push_back(LIMNO_TRY(Generate<int32_t>(values.count + 1, context, [=](int64_t i) { return i * width; })));
    buffers.push_back(values.fixed);
  } else {
    buffers.insert(buffers.end(), {values.fixed, values.bytes});
  }
  if (!buffers.back()) {
    return Corrupt("column {} is stored as {} ({}), which is not {}", column.name(),
                   parquet::TypeToString(column.physical_type()), column.logical_type()->ToString(), ToString(type));
  }
  return arrow::ArrayData::Make(ToArrow(type), values.count, std::move(buffers),
                                values.validity ? arrow::kUnknownNullCount : 0);
}

Result<Buffer> ToPlain(const arrow::ArrayData& values, const parquet::ColumnDescriptor& column, const DataType& type,
                       const Context& context) {
  if (IsVariableWidth(type)) return ToFixedBytes(values, column, type);
  switch (column.physical_type()) {
    case Physical::BOOLEAN: {
      const uint8_t* bits = values.buffers[1]->data();
      return MakeBitmap(values.length, context,
                        [&](int64_t i) { return arrow::bit_util::GetBit(bits, values.offset + i); });
    }
    case Physical::INT32:
    case Physical::FLOAT:
      return ToNumbers<int32_t>(values, context);
    case Physical::INT64:
    case Physical::DOUBLE:
      return ToNumbers<int64_t>(values, context);
    case Physical::INT96:
      return Generate<Int96>(values.length, context, [nanos = values.GetValues<int64_t>(1)](int64_t i) {
        const int64_t day = FloorDivide(nanos[i], kNanosPerDay);
        const int64_t rest = nanos[i] % kNanosPerDay;
        return Int96{rest < 0 ? rest + kNanosPerDay : rest, static_cast<int32_t>(day + kJulianDayOf1970)};
      });
    default: {
      const int64_t width = column.type_length();
      Buffer buffer = LIMNO_TRY(Allocate<uint8_t>(values.length * width, context));
      const auto* little_endian = reinterpret_cast<const uint8_t*>(values.GetValues<Decimal>(1));
      for (int64_t i = 0; i < values.length; ++i, little_endian += sizeof(Decimal)) {
        std::reverse_copy(little_endian, little_endian + width, buffer->mutable_data() + (i * width));
      }
      return buffer;
    }
  }
}

}  // namespace limno
