#include "file/avro/encoder.h"

#include <arrow/util/bit_util.h>

#include "file/avro/binary.h"
#include "file/avro/written_schema.h"
#include "file/iceberg_dialect.h"
#include "model/buffers.h"

namespace limno::avro {
namespace {

// A union's branch and the widest value, a decimal. Strings add their bytes.
constexpr int64_t kMaxValueBytes = 18;

// As big-endian two's complement, in `fixed` bytes or else the fewest.
uint8_t* WriteDecimal(Int128 value, int fixed, uint8_t* out) {
  using Bits = unsigned __int128;
  const int length = fixed > 0 ? fixed : (std::bit_width(static_cast<Bits>(value < 0 ? ~value : value)) / 8) + 1;
  const Bits bytes = std::byteswap(static_cast<Bits>(value) << (128 - (8 * length)));
  if (fixed == 0) *out++ = 2 * length;
  std::memcpy(out, &bytes, 16);
  return out + length;
}

}  // namespace

// A column, unpacked for the loop over rows. Row numbers include the offsets of the structs above it.
struct Encoder::Source {
  // Rows `first` to `first + count - 1` will be written. Adds the bytes that they may take to `bound`.
  Source(const Field& field, bool in_union, const arrow::ArrayData& column, int64_t first, int64_t count,
         Dialect dialect, int64_t& bound)
      : id(column.type->id()),
        in_union(in_union),
        fixed(dialect == Dialect::kIceberg ? IcebergFixedSize(field.type) : 0),
        valid(column),
        offset(column.offset),
        field(&field) {
    bound += count * kMaxValueBytes;
    if (id != arrow::Type::STRUCT) values = column.GetValues<uint8_t>(1, 0);
    first += offset;
    if (IsVariableWidth(field.type) || (IsNested(field.type) && id != arrow::Type::STRUCT)) {
      const int64_t end = count == 0 ? 0 : At<int32_t>(first + count);
      first = count == 0 ? 0 : At<int32_t>(first);
      count = end - first;
    }
    if (IsVariableWidth(field.type)) {
      bytes = column.GetValues<uint8_t>(2, 0);
      readable = first + count;
      bound += count;
    }
    const arrow::ArrayData& parent = id == arrow::Type::MAP ? *column.child_data[0] : column;
    if (id == arrow::Type::MAP) entries_offset = parent.offset;
    for (size_t i = 0; i < field.type.children.size(); ++i) {
      children.emplace_back(field.type.children[i], IsStoredNullable(field.type, i), *parent.child_data[i],
                            first + entries_offset, count, dialect, bound);
    }
  }

  template <typename T>
  T At(int64_t index) const {
    return reinterpret_cast<const T*>(values)[index];
  }

  [[gnu::always_inline]] uint8_t* Write(int64_t row, uint8_t* out) const {
    if (!valid[row]) {
      if (!in_union) RefuseNull();
      *out = 0;
      return out + 1;
    }
    *out = 2;
    out += in_union ? 1 : 0;
    const int64_t index = offset + row;
    switch (id) {
      case arrow::Type::BOOL:
        *out = arrow::bit_util::GetBit(values, index) ? 1 : 0;
        return out + 1;
      case arrow::Type::INT8:
        return WriteLong(At<int8_t>(index), out);
      case arrow::Type::INT16:
        return WriteLong(At<int16_t>(index), out);
      case arrow::Type::INT32:
      case arrow::Type::DATE32:
      case arrow::Type::TIME32:
        return WriteLong(At<int32_t>(index), out);
      case arrow::Type::INT64:
      case arrow::Type::TIME64:
      case arrow::Type::TIMESTAMP:
        return WriteLong(At<int64_t>(index), out);
      case arrow::Type::FLOAT:
        std::memcpy(out, values + (index * 4), 4);
        return out + 4;
      case arrow::Type::DOUBLE:
        std::memcpy(out, values + (index * 8), 8);
        return out + 8;
      case arrow::Type::DECIMAL128:
        return WriteDecimal(At<Decimal>(index), fixed, out);
      case arrow::Type::STRING:
      case arrow::Type::BINARY: {
        const int64_t start = At<int32_t>(index);
        const int64_t length = At<int32_t>(index + 1) - start;
        if (fixed == 0) {
          out = WriteLong(length, out);
        } else if (length != fixed) {
          RefuseLength(length);
        }
        CopyString(out, bytes + start, length, readable - start);
        return out + length;
      }
      case arrow::Type::STRUCT:
        return WriteAll(children, index, out);
      default:
        return WriteItems(index, out);
    }
  }

  static uint8_t* WriteAll(const std::vector<Source>& sources, int64_t row, uint8_t* out) {
    for (const Source& source : sources) out = source.Write(row, out);
    return out;
  }

  // Both forms of a map are encoded as an array of pairs is.
  uint8_t* WriteItems(int64_t index, uint8_t* out) const {
    const int64_t begin = At<int32_t>(index);
    const int64_t end = At<int32_t>(index + 1);
    if (end > begin) out = WriteLong(end - begin, out);
    for (int64_t item = begin; item < end; ++item) out = WriteAll(children, entries_offset + item, out);
    *out = 0;
    return out + 1;
  }

  [[noreturn, gnu::cold]] void RefuseNull() const {
    throw Invalid("column \"{}\" is NOT NULL, but holds a null", field->name);
  }

  [[noreturn, gnu::cold]] void RefuseLength(int64_t length) const {
    throw WrongLength(field->name, field->type, length);
  }

  arrow::Type::type id;
  bool in_union;
  // The size of a fixed, or 0 if the length comes first.
  int32_t fixed;
  Validity valid;
  int64_t offset;
  // Values, or offsets into `bytes` or `children`.
  const uint8_t* values = nullptr;
  const uint8_t* bytes = nullptr;
  int64_t readable = 0;
  int64_t entries_offset = 0;
  std::vector<Source> children;
  const Field* field;
};

Encoder::Encoder(Fields fields, std::span<const Column> columns, Dialect dialect) : bound_(kShortCopy) {
  sources_.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    sources_.emplace_back(fields[i], fields[i].type.nullable, *columns[i], 0, columns[i]->length, dialect, bound_);
  }
}

Encoder::~Encoder() = default;

uint8_t* Encoder::Encode(int64_t row, uint8_t* out) const { return Source::WriteAll(sources_, row, out); }

}  // namespace limno::avro
