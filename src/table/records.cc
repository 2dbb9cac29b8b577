#include "table/records.h"

namespace limno {
namespace {

// `Held` is the alternative of `Value`, and `Stored` is what the column has.
template <typename Held, typename Stored>
Column NumbersToColumn(const std::vector<const Value*>& values, const DataType& type) {
  const auto numbers = std::make_unique<Stored[]>(values.size());
  std::vector<const Stored*> pointers(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (const Held* held = std::get_if<Held>(values[i])) pointers[i] = &(numbers[i] = static_cast<Stored>(*held));
  }
  return ToColumn(pointers, type);
}

}  // namespace

Column ToColumn(const std::vector<const Value*>& values, const DataType& type) {
  if (type.id == TypeId::kFloat) return NumbersToColumn<double, float>(values, type);
  if (type.id == TypeId::kDouble) return NumbersToColumn<double, double>(values, type);
  switch (ToArrow(type)->bit_width()) {
    case 1:
      return NumbersToColumn<int64_t, bool>(values, type);
    case 8:
      return NumbersToColumn<int64_t, int8_t>(values, type);
    case 16:
      return NumbersToColumn<int64_t, int16_t>(values, type);
    case 32:
      return NumbersToColumn<int64_t, int32_t>(values, type);
    case 64:
      return NumbersToColumn<int64_t, int64_t>(values, type);
    case 128:
      return NumbersToColumn<Int128, Int128>(values, type);
    default:
      std::vector<const std::string*> strings(values.size());
      for (size_t i = 0; i < values.size(); ++i) strings[i] = std::get_if<std::string>(values[i]);
      return ToColumn(strings, type);
  }
}

}  // namespace limno
