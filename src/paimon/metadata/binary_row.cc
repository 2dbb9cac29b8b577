#include "paimon/metadata/binary_row.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <arrow/util/bit_util.h>

#include "base/murmur.h"
#include "model/buffers.h"
#include "model/number_bytes.h"
#include "model/time_text.h"

namespace limno::paimon {
namespace {

constexpr int64_t Padded(int64_t bytes) { return (bytes + 7) / 8 * 8; }
constexpr uint32_t kHashSeed = 42;

// What a value of the type takes after the slots, even if it is null.
int ReservedBytes(const DataType& type) {
  if (type.id == TypeId::kDecimal && type.precision > 18) return 16;
  return IsTimestamp(type) && type.precision > 3 ? 8 : 0;
}

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Fills zeroed rows a field at a time.
class RowFiller {
 public:
  RowFiller(char* bytes, const int32_t* starts, int64_t rows, size_t fields)
      : bytes_(bytes), starts_(starts), header_(RowHeaderBytes(fields)), used_(rows, header_ + (8 * fields)) {}

  void Fill(size_t position, const DataType& type, const arrow::ArrayData& column) {
    const auto each = [&](auto slot_of) {
      const Validity valid(column);
      const int reserved = ReservedBytes(type);
      const size_t slot_at = header_ + (8 * position);
      for (int64_t row = 0, rows = column.length; row < rows; ++row) {
        uint64_t slot = 0;
        if (valid[row]) {
          slot = slot_of(row);
        } else {
          bytes_[starts_[row] + 1 + (position / 8)] |= static_cast<char>(1 << (position % 8));
          if (reserved > 0) slot = Append(row, {}, reserved, 0);
        }
        std::memcpy(bytes_ + starts_[row] + slot_at, &slot, 8);
      }
    };
    if (IsNested(type)) {
      each([](int64_t) { return 0; });
    } else if (type.id == TypeId::kBoolean) {
      each([&](int64_t row) { return arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row); });
    } else if (IsVariableWidth(type)) {
      each([&, strings = Strings(column)](int64_t row) { return StringSlot(row, strings[row]); });
    } else if (ReservedBytes(type) == 16) {
      each([&, values = column.GetValues<Decimal>(1)](int64_t row) { return DecimalSlot(row, values[row]); });
    } else if (ReservedBytes(type) == 8) {
      const int64_t per_milli = TicksPerSecond(type) / 1000;
      each([&, ticks = column.GetValues<int64_t>(1)](int64_t row) {
        const int64_t millis = FloorDivide(ticks[row], per_milli);
        const int64_t nanos = FloorModulo(ticks[row], per_milli) * (1'000'000 / per_milli);
        return Append(row, {reinterpret_cast<const char*>(&millis), 8}, 8, nanos);
      });
    } else {
      VisitNumbers(column, [&](const auto* values) { each([values](int64_t row) { return PlainSlot(values[row]); }); });
    }
  }

 private:
  template <typename T>
  static uint64_t PlainSlot(T value) {
    // All NaNs are one key, so they must hash alike.
    if constexpr (std::is_floating_point_v<T>) value = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
    uint64_t slot = 0;
    std::memcpy(&slot, &value, std::min<size_t>(sizeof value, 8));
    return slot;
  }

  uint64_t Append(int64_t row, std::string_view value, int64_t room, uint64_t low_half) {
    const uint64_t offset = std::exchange(used_[row], used_[row] + room);
    std::ranges::copy(value, bytes_ + starts_[row] + offset);
    return (offset << 32) | low_half;
  }

  uint64_t StringSlot(int64_t row, std::string_view value) {
    if (value.size() > kInlineBytes) return Append(row, value, Padded(std::ssize(value)), value.size());
    uint64_t slot = (0x80 + value.size()) << 56;
    std::ranges::copy(value, reinterpret_cast<char*>(&slot));
    return slot;
  }

  uint64_t DecimalSlot(int64_t row, Int128 value) {
    const DecimalBytes bytes(value);
    return Append(row, bytes.view(), 16, bytes.view().size());
  }

  char* bytes_;
  const int32_t* starts_;
  size_t header_;
  std::vector<uint32_t> used_;
};

Error Damaged() { return Corrupt("a key, partition or statistics row in a manifest is damaged"); }

Result<Value> DecodeOutOfLine(std::string_view row, uint64_t slot, const DataType& type) {
  const size_t offset = slot >> 32;
  const size_t low_half = static_cast<uint32_t>(slot);
  const size_t length = IsTimestamp(type) ? 8 : low_half;
  if (offset + length > row.size()) return Damaged();
  const std::string_view bytes = row.substr(offset, length);
  if (IsVariableWidth(type)) return std::string(bytes);
  if (IsTimestamp(type)) {
    const int64_t per_milli = TicksPerSecond(type) / 1000;
    const Int128 ticks = (Int128{Load<int64_t>(bytes.data())} * per_milli) + (low_half / (1'000'000 / per_milli));
    if (ticks != static_cast<int64_t>(ticks)) return Unsupported("a timestamp is out of range for {}", ToString(type));
    return static_cast<int64_t>(ticks);
  }
  Value unscaled = DecimalBytes::Decode(bytes);
  if (IsNull(unscaled)) return Damaged();
  return unscaled;
}

}  // namespace

Result<Column> EncodeRows(Fields fields, std::span<const Column> columns, int64_t rows, const Context& context) {
  int64_t fixed = RowHeaderBytes(fields.size()) + (8 * fields.size());
  for (const Field& field : fields) fixed += ReservedBytes(field.type);
  std::vector<int64_t> sizes(rows + 1, fixed);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (IsNested(fields[i].type) && columns[i]->GetNullCount() < rows) {
      return Unsupported("rows cannot be put in buckets by the nested column \"{}\"", fields[i].name);
    }
    if (!IsVariableWidth(fields[i].type)) continue;
    const Strings strings(*columns[i]);
    const Validity valid(*columns[i]);
    for (int64_t row = 0; row < rows; ++row) {
      if (valid[row] && strings[row].size() > kInlineBytes) sizes[row] += Padded(std::ssize(strings[row]));
    }
  }
  const int64_t total = std::reduce(sizes.begin(), sizes.end() - 1);
  if (total > INT32_MAX) return Unsupported("the keys of one batch would hold more than 2 GiB");
  const std::shared_ptr<arrow::Buffer> offsets = LIMNO_TRY(Allocate<int32_t>(rows + 1, context));
  std::exclusive_scan(sizes.begin(), sizes.end(), offsets->mutable_data_as<int32_t>(), int64_t{0});
  const std::shared_ptr<arrow::Buffer> bytes = LIMNO_TRY(Allocate<char>(total, context));
  std::fill_n(bytes->mutable_data(), total, 0);
  RowFiller filler(bytes->mutable_data_as<char>(), offsets->data_as<int32_t>(), rows, fields.size());
  for (size_t i = 0; i < fields.size(); ++i) filler.Fill(i, fields[i].type, *columns[i]);
  return arrow::ArrayData::Make(arrow::binary(), rows, {nullptr, offsets, bytes}, 0);
}

Result<std::vector<int32_t>> HashRows(Fields fields, std::span<const Column> columns, int64_t rows,
                                      const Context& context) {
  const Column encoded = LIMNO_TRY(EncodeRows(fields, columns, rows, context));
  const Strings strings(*encoded);
  std::vector<int32_t> hashes(rows);
  for (int64_t row = 0; row < rows; ++row) hashes[row] = Murmur3(strings[row], kHashSeed);
  return hashes;
}

std::string StoredRow(std::string_view row, size_t fields) {
  const auto count = std::byteswap(static_cast<uint32_t>(fields));
  return std::string(reinterpret_cast<const char*>(&count), 4).append(row);
}

Result<std::string> EncodeRow(Fields fields, std::span<const Value> values, const Context& context) {
  std::vector<Column> columns;
  columns.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i)
    columns.push_back(LIMNO_TRY(Repeat(values[i], fields[i].type, 1, context)));
  return StoredRow(Strings(*LIMNO_TRY(EncodeRows(fields, columns, 1, context)))[0], fields.size());
}

Result<Value> DecodeField(std::string_view stored, size_t position, const DataType& type) {
  if (stored.size() < 4) return Damaged();
  const size_t fields = std::byteswap(Load<uint32_t>(stored.data()));
  const std::string_view row = stored.substr(4);
  if (position >= fields || row.size() < RowHeaderBytes(fields) + (8 * fields)) return Damaged();
  if (IsNested(type) || ((row[1 + (position / 8)] >> (position % 8)) & 1) != 0) return Value{};
  const char* slot = row.data() + RowHeaderBytes(fields) + (8 * position);
  const auto word = Load<uint64_t>(slot);
  if (IsVariableWidth(type) && word >> 63 != 0) return std::string(slot, (word >> 56) & kInlineBytes);
  if (IsVariableWidth(type) || ReservedBytes(type) > 0) return DecodeOutOfLine(row, word, type);
  switch (type.id) {
    case TypeId::kBoolean:
    case TypeId::kTinyInt:
      return int64_t{Load<int8_t>(slot)};
    case TypeId::kSmallInt:
      return int64_t{Load<int16_t>(slot)};
    case TypeId::kInt:
    case TypeId::kDate:
    case TypeId::kTime:
      return int64_t{Load<int32_t>(slot)};
    case TypeId::kFloat:
      return double{Load<float>(slot)};
    case TypeId::kDouble:
      return Load<double>(slot);
    case TypeId::kDecimal:
      return Int128{Load<int64_t>(slot)};
    default:
      return Load<int64_t>(slot);
  }
}

Result<std::vector<Value>> DecodeRow(std::string_view stored, Fields fields) {
  std::vector<Value> values;
  values.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) values.push_back(LIMNO_TRY(DecodeField(stored, i, fields[i].type)));
  return values;
}

}  // namespace limno::paimon
