#include "table/digest.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include <arrow/util/bit_util.h>

#include "table/reader.h"

namespace limno {
namespace {

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash += value + 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

uint64_t HashBytes(uint64_t hash, std::string_view bytes) {
  hash = Mix(hash, bytes.size());
  uint64_t word = 0;
  for (; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    hash = Mix(hash, word);
  }
  word = 0;
  for (const char byte : bytes) word = (word << 8) | static_cast<uint8_t>(byte);
  return Mix(hash, word);
}

template <typename T>
uint64_t BitsOf(uint64_t seed, T value) {
  if constexpr (std::is_same_v<T, Decimal>) return Mix(Mix(seed, value.low), value.high);
  if constexpr (std::is_floating_point_v<T>)
    return std::isnan(value) ? UINT64_MAX : std::bit_cast<uint64_t>(double{value});
  if constexpr (std::is_integral_v<T>) return value;
}

std::vector<uint64_t> HashValues(const arrow::ArrayData& column, uint64_t seed) {
  std::vector<uint64_t> hashes(column.length, seed);
  const auto each = [&](const auto& hash_of) {
    for (int64_t row = 0; row < column.length; ++row) hashes[row] = Mix(hashes[row], hash_of(row));
  };
  const arrow::Type::type type = column.type->id();
  if (type == arrow::Type::STRUCT) {
    for (const Column& child : column.child_data) {
      each([values = HashValues(*child->Slice(column.offset, column.length), seed)](int64_t row) {
        return values[row];
      });
    }
  } else if (type == arrow::Type::LIST || type == arrow::Type::MAP) {
    const auto* offsets = column.GetValues<int32_t>(1);
    const std::vector<uint64_t> items =
        HashValues(*column.child_data[0]->Slice(offsets[0], offsets[column.length] - offsets[0]), seed);
    const uint64_t* first = items.data();
    each([&](int64_t row) {
      return std::accumulate(first + (offsets[row] - offsets[0]), first + (offsets[row + 1] - offsets[0]), seed, Mix);
    });
  } else if (type == arrow::Type::STRING || type == arrow::Type::BINARY) {
    each([seed, strings = Strings(column)](int64_t row) { return HashBytes(seed, strings[row]); });
  } else if (type == arrow::Type::BOOL) {
    each([&](int64_t row) { return arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row); });
  } else {
    VisitNumbers(column, [&](const auto* values) { each([=](int64_t row) { return BitsOf(seed, values[row]); }); });
  }
  const Validity valid(column);
  for (int64_t row = 0; !valid.all() && row < column.length; ++row) hashes[row] = valid[row] ? hashes[row] : ~seed;
  return hashes;
}

}  // namespace

std::vector<uint64_t> HashRows(const Batch& batch, uint64_t seed) {
  seed = Mix(seed, 0);
  std::vector<uint64_t> hashes(batch.rows, seed);
  for (const Column& column : batch.columns) {
    if (batch.rows > 0) std::ranges::transform(hashes, HashValues(*column, seed), hashes.begin(), Mix);
  }
  return hashes;
}

Status Digest::Add(const RowSource& source, size_t columns) {
  Batch batch{source.rows()};
  for (size_t column = 0; column < columns && batch.rows > 0; ++column)
    batch.columns.push_back(LIMNO_TRY(source.Fetch(column, {0, batch.rows})));
  const std::vector<uint64_t> hashes = HashRows(batch, 0);
  rows += source.rows();
  sum = std::reduce(hashes.begin(), hashes.end(), sum);
  return {};
}

Status Verify(ReadPlan plan, const Digest& expected, const Context& context) {
  Digest found;
  const size_t columns = plan.fields.size();
  LIMNO_TRY(ReadInto(std::move(plan), [&](const RowSource& rows) { return found.Add(rows, columns); }, context));
  if (found == expected) return {};
  return Corrupt("the {} rows that were read back differ from the {} that were written; nothing was committed",
                 found.rows, expected.rows);
}

}  // namespace limno
