#include "paimon/buckets/bucket_function.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "model/cells.h"
#include "paimon/metadata/binary_row.h"

namespace limno::paimon {
namespace {

constexpr uint32_t kHiveFactor = 31;

uint32_t Folded(uint64_t bits) { return static_cast<uint32_t>(bits ^ (bits >> 32)); }

uint32_t HiveHash(std::string_view bytes) {
  uint32_t hash = 0;
  for (const char byte : bytes) hash = (hash * kHiveFactor) + static_cast<uint32_t>(int32_t{static_cast<int8_t>(byte)});
  return hash;
}

// Both zeros hash alike, and so do all NaNs.
template <typename Bits, typename Real>
uint32_t HiveRealHash(Real value) {
  if (value == 0) return 0;
  return Folded(std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value));
}

// That of Java's BigDecimal, without the zeros at the end of its fraction.
uint32_t HiveDecimalHash(Int128 unscaled, int32_t scale) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  const Int128 magnitude = unscaled < 0 ? -unscaled : unscaled;
  uint32_t hash = 0;
  for (int shift = 96; shift >= 0; shift -= 32) hash = (hash * kHiveFactor) + static_cast<uint32_t>(magnitude >> shift);
  return ((unscaled < 0 ? -hash : hash) * kHiveFactor) + static_cast<uint32_t>(scale);
}

void MixHiveColumn(const DataType& type, const arrow::ArrayData& column, std::span<int64_t> numbers) {
  const auto mix = [&, valid = Validity(column)](auto hash_of) {
    for (int64_t row = 0; row < std::ssize(numbers); ++row) {
      const uint32_t hash = (static_cast<uint32_t>(numbers[row]) * kHiveFactor) + (valid[row] ? hash_of(row) : 0);
      numbers[row] = hash & INT32_MAX;
    }
  };
  if (IsVariableWidth(type)) {
    mix([strings = Strings(column)](int64_t row) { return HiveHash(strings[row]); });
  } else if (type.id == TypeId::kFloat) {
    mix([values = column.GetValues<float>(1)](int64_t row) { return HiveRealHash<uint32_t>(values[row]); });
  } else if (type.id == TypeId::kDouble) {
    mix([values = column.GetValues<double>(1)](int64_t row) { return HiveRealHash<uint64_t>(values[row]); });
  } else if (type.id == TypeId::kDecimal) {
    mix([&, counts = Counts(column)](int64_t row) { return HiveDecimalHash(counts[row], type.scale); });
  } else if (type.id == TypeId::kBigInt) {
    mix([values = column.GetValues<uint64_t>(1)](int64_t row) { return Folded(values[row]); });
  } else {
    mix([counts = Counts(column)](int64_t row) { return static_cast<uint32_t>(counts[row]); });
  }
}

}  // namespace

Status CheckBucketFunction(const TableSchema& schema) {
  const Schema& key = schema.bucket_key;
  if (schema.options.bucket_function == BucketFunction::kMod &&
      (key.size() != 1 || (key[0].type.id != TypeId::kInt && key[0].type.id != TypeId::kBigInt))) {
    return Invalid("option bucket-function.type: mod needs a bucket key of one INT or BIGINT column");
  }
  for (const Field& field : key) {
    if (schema.options.bucket_function != BucketFunction::kHive || !(IsTimestamp(field.type) || IsNested(field.type)))
      continue;
    return Invalid("option bucket-function.type: hive cannot hash the column \"{}\" of type {}", field.name,
                   ToString(field.type));
  }
  return {};
}

Result<std::vector<int64_t>> BucketNumbers(const TableSchema& schema, std::span<const Column> columns, int64_t rows,
                                           const Context& context) {
  LIMNO_TRY(CheckBucketFunction(schema));
  std::vector<int64_t> numbers(rows);
  switch (schema.options.bucket_function) {
    case BucketFunction::kDefault:
      std::ranges::transform(LIMNO_TRY(HashRows(schema.bucket_key, columns, rows, context)), numbers.begin(),
                             [](int64_t hash) { return std::abs(hash); });
      break;
    case BucketFunction::kMod: {
      const Counts values(*columns[0]);
      const Validity valid(*columns[0]);
      for (int64_t row = 0; row < rows; ++row) numbers[row] = valid[row] ? static_cast<int64_t>(values[row]) : 0;
      break;
    }
    case BucketFunction::kHive:
      for (size_t i = 0; i < columns.size(); ++i) MixHiveColumn(schema.bucket_key[i].type, *columns[i], numbers);
      break;
  }
  return numbers;
}

}  // namespace limno::paimon
