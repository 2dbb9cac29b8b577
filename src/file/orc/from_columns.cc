#include "file/orc/from_columns.h"

#include <numeric>

#include <arrow/util/bit_util.h>

#include "file/iceberg_dialect.h"
#include "model/buffers.h"
#include "model/value_text.h"

namespace limno {
namespace {

// Stands for a field of a null row, which ORC does not store.
constexpr int64_t kNoRow = -1;

// Fills one vector with some rows of a column. The elements of null collections are thereby left out.
class Filler {
 public:
  Filler(const arrow::ArrayData& column, const Field& field, std::span<const int64_t> rows, Dialect dialect,
         JavaZone& legacy, orc::ColumnVectorBatch& out)
      : column_(column), field_(field), rows_(rows), dialect_(dialect), legacy_(legacy), out_(out) {}

  void Fill() const {
    FillValidity();
    const DataType& type = field_.type;
    if (type.id == TypeId::kRow) {
      FillRows();
    } else if (type.id == TypeId::kArray) {
      auto& list = As<orc::ListVectorBatch>();
      Filler(*column_.child_data[0], type.children[0], Enter(list.offsets, 0), dialect_, legacy_, *list.elements)
          .Fill();
    } else if (IsNested(type)) {
      auto& map = As<orc::MapVectorBatch>();
      const arrow::ArrayData& entries = *column_.child_data[0];
      const std::vector<int64_t> rows = Enter(map.offsets, entries.offset);
      Filler(*entries.child_data[0], type.children[0], rows, dialect_, legacy_, *map.keys).Fill();
      Filler(*entries.child_data[1], type.children[1], rows, dialect_, legacy_, *map.elements).Fill();
    } else if (IsVariableWidth(type)) {
      FillStrings();
    } else if (IsTimestamp(type)) {
      FillTimestamps();
    } else if (type.id == TypeId::kBoolean) {
      const uint8_t* bits = column_.GetValues<uint8_t>(1, 0);
      Set(As<orc::LongVectorBatch>().data,
          [&](int64_t row) { return arrow::bit_util::GetBit(bits, column_.offset + row); });
    } else {
      VisitNumbers(column_, [&](const auto* values) { FillNumbers(values); });
    }
  }

 private:
  template <typename Vector>
  Vector& As() const {
    return dynamic_cast<Vector&>(out_);
  }

  // Calls `visit(i, row)` for each value.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    const char* valid = out_.notNull.data();
    for (size_t i = 0; const int64_t row : rows_) {
      if (valid[i] != 0) visit(i, row);
      ++i;
    }
  }

  template <typename T, typename Make>
  void Set(orc::DataBuffer<T>& buffer, Make make) const {
    ForEach([out = buffer.data(), make](size_t i, int64_t row) { out[i] = make(row); });
  }

  void FillValidity() const {
    out_.resize(rows_.size());
    out_.numElements = rows_.size();
    const Validity valid(column_);
    char* out = out_.notNull.data();
    bool nulls = false;
    bool absent = false;
    for (const int64_t row : rows_) {
      const bool null = row != kNoRow && !valid[row];
      nulls |= null;
      absent |= row == kNoRow;
      *out++ = static_cast<char>(row != kNoRow && !null);
    }
    if (nulls && !field_.type.nullable) throw Invalid("column \"{}\" is NOT NULL, but holds a null", field_.name);
    out_.hasNulls = nulls || absent;
  }

  template <typename T>
  void FillNumbers(const T* values) const {
    const auto value = [=](int64_t row) { return Widened<T>{values[row]}; };
    if constexpr (std::is_integral_v<T>) {
      Set(As<orc::LongVectorBatch>().data, value);
    } else if constexpr (std::is_floating_point_v<T>) {
      Set(As<orc::DoubleVectorBatch>().data, value);
    } else if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&out_)) {
      Set(narrow->values, [=](int64_t row) { return static_cast<int64_t>(values[row].low); });
    } else {
      Set(As<orc::Decimal128VectorBatch>().values,
          [=](int64_t row) { return orc::Int128(values[row].high, values[row].low); });
    }
  }

  void FillStrings() const {
    auto& vector = As<orc::StringVectorBatch>();
    const Strings strings(column_);
    // The library takes a null pointer for a null, even in statistics.
    const char* bytes = strings.bytes == nullptr ? "" : strings.bytes;
    Set(vector.data, [=](int64_t row) { return const_cast<char*>(bytes + strings.offsets[row]); });
    Set(vector.length, [=](int64_t row) { return std::ssize(strings[row]); });
    const int32_t fixed = dialect_ == Dialect::kIceberg ? FixedLength(field_.type) : 0;
    if (fixed == 0) return;
    ForEach([&](size_t i, int64_t /*row*/) {
      if (vector.length[i] != fixed) throw WrongLength(field_.name, field_.type, vector.length[i]);
    });
  }

  void FillTimestamps() const {
    auto& vector = As<orc::TimestampVectorBatch>();
    const auto* ticks = column_.GetValues<int64_t>(1);
    const int64_t per_second = TicksPerSecond(field_.type);
    const int64_t nanos_per_tick = 1'000'000'000 / per_second;
    const bool shifted = field_.type.id == TypeId::kTimestampTz && !IsUtc(legacy_.name());
    ForEach([&](size_t i, int64_t row) {
      const int64_t rest = ticks[row] % per_second;
      int64_t second = (ticks[row] / per_second) - (rest < 0 ? 1 : 0);
      int64_t nanos = (rest < 0 ? rest + per_second : rest) * nanos_per_tick;
      if (shifted) second = Shift(second, ticks[row]);
      // ORC would store the last second of 1969 as the first of 1970, so it is counted from a neighbouring second.
      // Java reads whole milliseconds counted back from 1970. It throws on finer ones, so those are counted forwards:
      // it then reads them a second late, as it does in its own files.
      if (second == -1 && nanos > 999'999) {
        const int64_t carry = nanos % 1'000'000 == 0 ? 1 : -1;
        second += carry;
        nanos -= carry * 1'000'000'000;
      }
      vector.data[i] = second;
      vector.nanoseconds[i] = nanos;
    });
  }

  int64_t Shift(int64_t second, int64_t ticks) const {
    if (const std::optional<int64_t> instant = legacy_.InstantAt(second)) return *instant;
    throw Invalid(
        "column \"{}\": Paimon's legacy ORC form cannot store {}, as the clocks of {} skip that time of day; run with "
        "TZ=UTC, or create the table with orc.timestamp-ltz.legacy.type=false",
        field_.name, FormatValue(ticks, field_.type), legacy_.name());
  }

  void FillRows() const {
    std::vector<int64_t> rows(rows_.size(), kNoRow);
    ForEach([&](size_t i, int64_t row) { rows[i] = column_.offset + row; });
    const auto& vectors = As<orc::StructVectorBatch>().fields;
    for (size_t i = 0; i < vectors.size(); ++i) {
      Filler(*column_.child_data[i], field_.type.children[i], rows, dialect_, legacy_, *vectors[i]).Fill();
    }
  }

  // Sets the offsets of a collection, and returns the rows of its elements plus `shift`.
  std::vector<int64_t> Enter(orc::DataBuffer<int64_t>& offsets, int64_t shift) const {
    const auto* stored = column_.GetValues<int32_t>(1);
    std::vector<int64_t> elements;
    offsets[0] = 0;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (out_.notNull[i] != 0) {
        for (int64_t j = stored[rows_[i]]; j < stored[rows_[i] + 1]; ++j) elements.push_back(j + shift);
      }
      offsets[i + 1] = std::ssize(elements);
    }
    return elements;
  }

  const arrow::ArrayData& column_;
  const Field& field_;
  std::span<const int64_t> rows_;
  Dialect dialect_;
  JavaZone& legacy_;
  orc::ColumnVectorBatch& out_;
};

}  // namespace

void FromColumns(const Batch& batch, Fields fields, Dialect dialect, JavaZone& legacy, orc::ColumnVectorBatch& out) {
  std::vector<int64_t> rows(batch.rows);
  std::ranges::iota(rows, 0);
  out.numElements = batch.rows;
  const auto& vectors = dynamic_cast<orc::StructVectorBatch&>(out).fields;
  for (size_t i = 0; i < fields.size(); ++i)
    Filler(*batch.columns[i], fields[i], rows, dialect, legacy, *vectors[i]).Fill();
}

}  // namespace limno
