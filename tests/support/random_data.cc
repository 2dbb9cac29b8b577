#include "support/random_data.h"

#include <algorithm>
#include <cmath>

#include "model/buffers.h"
#include "model/domain.h"
#include "support/testing.h"

namespace limno {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;

const Context& SharedContext() {
  static const Context context({.threads = 1});
  return context;
}

Column ColumnOf(const std::vector<Value>& values, const DataType& type) {
  const int64_t rows = std::ssize(values);
  Column column = arrow::ArrayData::Make(ToArrow(type), rows, {nullptr, nullptr}, 0);
  if (type.id == TypeId::kBoolean) {
    column->buffers[1] =
        Must(MakeBitmap(rows, SharedContext(), [&](int64_t i) { return std::get<int64_t>(values[i]); }));
  } else if (IsVariableWidth(type)) {
    std::vector<int32_t> offsets{0};
    std::string bytes;
    for (const Value& value : values) offsets.push_back(std::ssize(bytes += std::get<std::string>(value)));
    column->buffers = {nullptr, arrow::Buffer::FromVector(offsets), arrow::Buffer::FromString(bytes)};
  } else {
    VisitNumbers(*column, [&]<typename T>(const T* /*none yet*/) {
      column->buffers[1] = Must(Allocate<T>(rows, SharedContext()));
      T* out = column->buffers[1]->mutable_data_as<T>();
      for (const Value& value : values) {
        if constexpr (std::is_same_v<T, Decimal>) {
          *out++ = Decimal::From(std::get<Int128>(value));
        } else {
          *out++ = static_cast<T>(std::get<Widened<T>>(value));
        }
      }
    });
  }
  return column;
}

}  // namespace

int64_t RandomData::Between(int64_t low, int64_t high) {
  return static_cast<int64_t>(low + (bits_() % (Int128{high} - low + 1)));
}

DataType RandomData::Type(TypeLimits limits) {
  using enum TypeId;
  const bool nested = limits.depth-- > 0 && OneIn(3);
  const auto id = static_cast<TypeId>(nested ? Between(int(kArray), int(kRow)) : Between(0, int(kTimestampTz)));
  DataType type{.id = id, .nullable = !OneIn(4)};
  if (id == kDecimal) {
    type.precision = Pick({1, 9, 10, 18, 19, 27, 38});
    type.scale = Between(0, type.precision);
  } else if (IsVariableWidth(type)) {
    type.precision = id == kChar || id == kBinary || OneIn(3) ? Between(1, 40) : kUnlimitedLength;
  } else if (id == kTime || IsTimestamp(type)) {
    type.precision = Between(0, id == kTime ? 3 : limits.timestamp_precision);
  } else if (id == kArray) {
    type.children = {{.name = "element", .type = Type(limits)}};
  } else if (id == kMap || id == kMultiset) {
    type.children = {{.name = "key", .type = Type({0, limits.timestamp_precision, limits.iceberg})},
                     {.name = "value", .type = id == kMap ? Type(limits) : DataType{.id = kInt, .nullable = false}}};
  } else if (id == kRow) {
    type.children = Columns(Between(1, 3), limits);
  }
  if (limits.iceberg) ToIceberg(type);
  return type;
}

void RandomData::ToIceberg(DataType& type) {
  using enum TypeId;
  if (type.id == kTinyInt || type.id == kSmallInt) type.id = kInt;
  if (type.id == kChar) type = {kUuid, type.nullable};
  if (type.id == kVarChar || type.id == kVarBinary) type.precision = kUnlimitedLength;
  if (type.id == kBinary && OneIn(4)) type.precision = 100;
  if (type.id == kTime) type.precision = 6;
  if (IsTimestamp(type)) type.precision = Pick({6, 9});
  if (type.id == kMultiset) type.id = kMap;
  if (type.id == kMap) type.children[0].type.nullable = false;
  for (Field& child : type.children) child.id = child.id < 0 ? next_id_++ : child.id;
}

Schema RandomData::Columns(int64_t count, TypeLimits limits) {
  Schema fields;
  while (std::ssize(fields) < count) {
    const int32_t id = next_id_++;
    fields.push_back({.id = id, .name = "c" + std::to_string(id), .type = Type(limits)});
  }
  return fields;
}

std::string RandomData::Bytes(const DataType& type) {
  static const std::vector<std::string> kCharacters{"a", "b", "z", "0", " ", "é", "湖", "🌊", "\U0010ffff"};
  int64_t length = std::min<int64_t>(Between(0, OneIn(20) ? 200 : 12), type.precision);
  if (type.id == TypeId::kUuid) length = kUuidBytes;
  if (type.id == TypeId::kBinary && full_binaries_) length = type.precision;
  std::string bytes;
  for (int64_t i = 0; i < length; ++i) {
    bytes += IsText(type) ? Pick(kCharacters) : std::string(1, static_cast<char>(OneIn(4) ? 255 : Between(0, 255)));
  }
  return bytes;
}

// Every number of bits is equally likely.
Int128 RandomData::Count(Int128 min, Int128 max) {
  if (OneIn(20)) return OneIn(2) ? min : max;
  const Int128 high = static_cast<int64_t>(bits_());
  Int128 count = (high << 64) | bits_();
  while (count < min || count > max) count = min == 0 && count < 0 ? ~count : count / 2;
  return count >> Between(0, std::bit_width(static_cast<unsigned __int128>(max)) - 1);
}

Value RandomData::Scalar(const DataType& type) {
  if (IsVariableWidth(type)) return Bytes(type);
  if (IsReal(type)) {
    if (OneIn(30)) return Pick<double>({0.0, -0.0, NAN, INFINITY, -INFINITY});
    const auto digits = static_cast<double>(Between(-(1LL << 52), 1LL << 52));
    const double value = std::ldexp(digits, static_cast<int>(Between(-80, 0)));
    return type.id == TypeId::kFloat ? static_cast<float>(value) : value;
  }
  const Domain domain(type);
  if (type.id == TypeId::kDecimal) return Count(domain.min, domain.max);
  const Int128 reach = IsTimestamp(type) ? Int128{9'200'000'000} * TicksPerSecond(type) : Int128{1} << 64;
  return static_cast<int64_t>(Count(std::max(domain.min, -reach), std::min(domain.max, reach)) / domain.step *
                              domain.step);
}

std::vector<Value> RandomData::Scalars(const DataType& type, int64_t rows) {
  std::vector<Value> choices(std::min(Pick<int64_t>({1, 3, 50, rows}), rows));
  for (Value& value : choices) value = Scalar(type);
  const int64_t run = Pick({1, 1, 10, 300});
  // From here on the values are new ones, which a dictionary of the earlier ones does not expect.
  const int64_t change = OneIn(4) ? Between(0, rows) : rows;
  std::vector<Value> values;
  for (int64_t row = 0; row < rows; ++row) {
    if (row >= change) {
      values.push_back(Scalar(type));
    } else {
      values.push_back(row > 0 && !OneIn(run) ? values.back() : Pick(choices));
    }
  }
  if (OneIn(4)) std::ranges::sort(values, [](const Value& a, const Value& b) { return Compare(a, b) < 0; });
  if ((type.id == TypeId::kInt || type.id == TypeId::kBigInt) && OneIn(3)) {
    for (int64_t next = Between(-1000, 1000); Value& value : values) value = next += Between(0, run);
  }
  return values;
}

Column RandomData::Nested(const DataType& type, int64_t rows) {
  Column column = arrow::ArrayData::Make(ToArrow(type), rows, {nullptr}, 0);
  if (type.id != TypeId::kRow) {
    const int64_t longest = Pick({0, 1, 3, 3, rows < 100 ? 40 : 4});
    std::vector<int32_t> offsets{static_cast<int32_t>(Between(0, 2))};
    while (std::ssize(offsets) <= rows) offsets.push_back(offsets.back() + Between(0, longest));
    rows = offsets.back();
    column->buffers.push_back(arrow::Buffer::FromVector(offsets));
  }
  const bool is_map = column->type->id() == arrow::Type::MAP;
  for (Field child : type.children) {
    child.type.nullable &= !is_map || !column->child_data.empty();
    column->child_data.push_back(Values(child.type, rows));
  }
  if (is_map) {
    column->child_data = {
        arrow::ArrayData::Make(column->type->field(0)->type(), rows, {nullptr}, column->child_data, 0)};
  }
  return column;
}

Column RandomData::Values(const DataType& type, int64_t rows) {
  const int64_t offset = OneIn(2) ? 0 : Between(1, 11);
  const int64_t length = offset + rows;
  const Column column = IsNested(type) ? Nested(type, length) : ColumnOf(Scalars(type, length), type);
  const int64_t null_percent = type.nullable ? Pick({0, 0, 1, 20, 20, 50, 95, 100}) : 0;
  if (null_percent > 0) {
    const int64_t run = Pick({1, 1, 200});
    bool valid = null_percent < 100;
    column->buffers[0] = Must(MakeBitmap(length, SharedContext(), [&](int64_t /*row*/) {
      return valid = OneIn(run) ? Between(1, 100) > null_percent : valid;
    }));
    column->null_count = arrow::kUnknownNullCount;
  }
  return column->Slice(offset, rows);
}

Batch RandomData::Rows(Fields fields, int64_t rows) {
  Batch batch{rows};
  for (const Field& field : fields) batch.columns.push_back(Values(field.type, rows));
  return batch;
}

std::vector<uint32_t> RandomData::Offsets(int64_t count) {
  const int64_t gap = Pick<int64_t>({2, 10, count});
  const int64_t run = Pick({1, 1, 30});
  std::vector<uint32_t> offsets;
  for (int64_t next = Between(0, std::min(gap, count) - 1); next < count; next += OneIn(run) ? Between(1, gap) : 1) {
    offsets.push_back(next);
  }
  return offsets;
}

}  // namespace limno
