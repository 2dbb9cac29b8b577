#include "merge/keys.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <arrow/util/bit_util.h>

namespace limno {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;

// An unsigned number of the same width that sorts as `value` does.
template <typename T>
auto Sortable(T value) {
  if constexpr (std::is_same_v<T, Decimal>) {
    return static_cast<unsigned __int128>(Int128{value}) ^ (static_cast<unsigned __int128>(1) << 127);
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    constexpr Bits kSign = Bits{1} << ((sizeof(T) * 8) - 1);
    const auto bits = std::bit_cast<Bits>(value);
    return std::isnan(value) ? ~Bits{0} : ((bits & kSign) != 0 ? ~bits : bits | kSign);
  } else {
    using Bits = std::make_unsigned_t<T>;
    return static_cast<Bits>(static_cast<Bits>(value) ^ (Bits{1} << ((sizeof(T) * 8) - 1)));
  }
}

// Calls `visit(row, sortable bits)` for each row of a fixed-width column. Nulls have no bit set.
template <typename Visitor>
void VisitSortable(const arrow::ArrayData& column, Direction direction, Visitor visit) {
  const Validity valid(column);
  const auto each = [&, rows = column.length](auto bits_at) {
    using Bits = decltype(bits_at(0));
    const Bits flip = direction == Direction::kDescending ? ~Bits{0} : 0;
    if (valid.all()) {
      for (int64_t row = 0; row < rows; ++row) visit(row, static_cast<Bits>(bits_at(row) ^ flip));
    } else {
      for (int64_t row = 0; row < rows; ++row) visit(row, static_cast<Bits>(valid[row] ? bits_at(row) ^ flip : 0));
    }
  };
  if (column.type->id() == arrow::Type::BOOL) {
    each([&](int64_t row) -> uint8_t {
      return arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row);
    });
  } else {
    VisitNumbers(column, [&](const auto* values) { each([values](int64_t row) { return Sortable(values[row]); }); });
  }
}

int FixedBytes(const Field& field, const arrow::ArrayData& column) {
  return static_cast<int>(field.type.nullable) + (IsVariableWidth(field.type) ? 0 : (column.type->bit_width() + 7) / 8);
}

Result<Column> ToWords(Fields fields, std::span<const Column> columns, Direction direction, const Context& context) {
  const int64_t rows = columns[0]->length;
  const Buffer buffer = LIMNO_TRY(Allocate<uint64_t>(rows, context));
  auto* words = buffer->mutable_data_as<uint64_t>();
  std::fill_n(words, rows, 0);
  for (size_t i = 0; i < fields.size(); ++i) {
    const Validity valid(*columns[i]);
    for (int64_t row = 0; fields[i].type.nullable && row < rows; ++row) words[row] = (words[row] << 1) | valid[row];
    VisitSortable(*columns[i], direction, [words](int64_t row, auto bits) {
      words[row] = (words[row] << (sizeof bits * 8 % 64)) | static_cast<uint64_t>(bits);
    });
  }
  return arrow::ArrayData::Make(arrow::uint64(), rows, {nullptr, buffer}, 0);
}

// Writes the strings of one column. Unless nothing follows it, a string ends in 00 00, and its own 00 becomes 00 01.
class StringPart {
 public:
  StringPart(const arrow::ArrayData& column, Direction direction, bool last)
      : strings_(column),
        valid_(column),
        inverted_(direction == Direction::kDescending),
        ended_(inverted_ || !last),
        escaped_(ended_ && std::string_view(strings_.bytes + strings_.offsets[0],
                                            strings_.offsets[column.length] - strings_.offsets[0])
                               .contains('\0')) {}

  int64_t Size(int64_t row) const {
    if (!valid_[row]) return 0;
    return std::ssize(strings_[row]) + (ended_ ? 2 : 0) + (escaped_ ? std::ranges::count(strings_[row], '\0') : 0);
  }

  char* Write(int64_t row, char* start) const {
    if (!valid_[row]) return start;
    char* out = escaped_ ? start : std::ranges::copy(strings_[row], start).out;
    for (const char c : escaped_ ? strings_[row] : std::string_view()) {
      *out++ = c;
      if (c == '\0') *out++ = 1;
    }
    if (ended_) out = std::fill_n(out, 2, '\0');
    if (inverted_) std::transform(start, out, start, [](char c) { return static_cast<char>(~c); });
    return out;
  }

 private:
  Strings strings_;
  Validity valid_;
  bool inverted_;
  bool ended_;
  bool escaped_;
};

Result<Column> ToStrings(Fields fields, std::span<const Column> columns, int fixed_bytes, Direction direction,
                         const Context& context) {
  const int64_t rows = columns[0]->length;
  std::vector<int64_t> ends(rows, fixed_bytes);
  std::vector<std::optional<StringPart>> parts(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!IsVariableWidth(fields[i].type)) continue;
    const StringPart& part = parts[i].emplace(*columns[i], direction, i + 1 == fields.size());
    for (int64_t row = 0; row < rows; ++row) ends[row] += part.Size(row);
  }
  const int64_t total = std::reduce(ends.begin(), ends.end());
  if (total > INT32_MAX) return Unsupported("the keys of one batch would hold more than 2 GiB");
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), int64_t{0});
  const Buffer offsets = LIMNO_TRY(Allocate<int32_t>(rows + 1, context));
  *std::ranges::copy(ends, offsets->mutable_data_as<int32_t>()).out = static_cast<int32_t>(total);

  const Buffer bytes = LIMNO_TRY(Allocate<char>(total, context));
  char* out = bytes->mutable_data_as<char>();
  int64_t* end = ends.data();
  for (size_t i = 0; i < fields.size(); ++i) {
    const Validity valid(*columns[i]);
    for (int64_t row = 0; fields[i].type.nullable && row < rows; ++row) out[end[row]++] = valid[row] ? 1 : 0;
    if (parts[i]) {
      for (int64_t row = 0; row < rows; ++row) end[row] = parts[i]->Write(row, out + end[row]) - out;
      continue;
    }
    VisitSortable(*columns[i], direction, [out, end](int64_t row, auto bits) {
      bits = std::byteswap(bits);
      std::memcpy(out + end[row], &bits, sizeof bits);
      end[row] += sizeof bits;
    });
  }
  return arrow::ArrayData::Make(arrow::binary(), rows, {nullptr, offsets, bytes}, 0);
}

}  // namespace

Result<Column> NormalizeKeys(Fields fields, std::span<const Column> columns, Direction direction,
                             const Context& context) {
  int fixed_bytes = 0;
  for (size_t i = 0; i < fields.size(); ++i) fixed_bytes += FixedBytes(fields[i], *columns[i]);
  if (fields.size() == 1 && fixed_bytes == 0 && direction == Direction::kAscending) return columns[0];
  const bool fit = fixed_bytes <= 8 && std::ranges::none_of(fields, IsVariableWidth, &Field::type);
  return fit ? ToWords(fields, columns, direction, context)
             : ToStrings(fields, columns, fixed_bytes, direction, context);
}

}  // namespace limno
