#include "index/index_keys.h"

#include <bit>
#include <cmath>
#include <limits>

#include "model/domain.h"
#include "model/schema.h"

namespace limno {
namespace {

int WidthOf(const DataType& type) {
  if (IsVariableWidth(type)) return 0;
  return type.id == TypeId::kDecimal ? 8 : (ToArrow(type)->bit_width() + 7) / 8;
}

}  // namespace

KeyType::KeyType(const DataType& type)
    : width(WidthOf(type)), real(IsReal(type)), coarse(IsTimestamp(type) && type.precision > 6) {}

Value KeyType::KeyOf(const Value& value) const {
  const auto key = [&]<typename T>(const T& held) -> Value {
    if constexpr (std::is_class_v<T>) {
      return held;
    } else {
      return NumberKey(held);
    }
  };
  return std::visit(key, value);
}

int64_t KeyType::StoredBits(int64_t key) const {
  if (!real) return key;
  auto value = std::bit_cast<double>(key < 0 ? key ^ INT64_MAX : key);
  if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
  return width == 4 ? std::bit_cast<int32_t>(static_cast<float>(value)) : std::bit_cast<int64_t>(value);
}

void KeyType::Put(std::string& out, int64_t key) const {
  const int64_t swapped = std::byteswap(StoredBits(key));
  out += BytesIn(swapped).substr(8 - width);
}

Value KeyType::Read(ByteReader& in) const {
  if (width == 0) return in.Bytes();
  if (width == 1) return int64_t{in.Number<int8_t>()};
  if (width == 2) return int64_t{in.Number<int16_t>()};
  if (width == 4) return real ? OrderedBits(std::bit_cast<float>(in.Int())) : in.Int();
  const auto bits = in.Number<int64_t>();
  return real ? OrderedBits(std::bit_cast<double>(bits)) : bits;
}

}  // namespace limno
