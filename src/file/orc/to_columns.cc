#include "file/orc/to_columns.h"

#include "file/orc/stored_schema.h"
#include "file/throwing.h"
#include "model/buffers.h"

namespace limno {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;

// Copies one vector. The library leaves stale values under nulls.
class Copier {
 public:
  Copier(const orc::ColumnVectorBatch& vector, const orc::Type& stored, StripeZones& zones, const Context& context)
      : vector_(vector),
        stored_(stored),
        zones_(zones),
        context_(context),
        rows_(static_cast<int64_t>(vector.numElements)),
        valid_(vector.hasNulls ? vector.notNull.data() : nullptr) {}

  Column Copy(const DataType& type) const {
    Column column = arrow::ArrayData::Make(ToArrow(type), rows_, {nullptr}, 0);
    if (valid_ != nullptr) {
      column->buffers[0] = OrThrow(MakeBitmap(rows_, context_, [valid = valid_](int64_t i) { return valid[i] != 0; }));
      column->null_count = std::count(valid_, valid_ + rows_, 0);
    }
    if (type.id == TypeId::kRow) {
      column->child_data = ToColumns(vector_, stored_, type.children, zones_, context_);
    } else if (type.id == TypeId::kArray) {
      const auto& list = As<orc::ListVectorBatch>();
      column->buffers.push_back(Offsets(list.offsets.data()));
      column->child_data = {Child(*list.elements, type, 0)};
    } else if (IsNested(type)) {
      CopyMap(type, *column);
    } else if (IsVariableWidth(type)) {
      CopyStrings(*column);
    } else {
      column->buffers.push_back(FixedWidth(type));
    }
    return column;
  }

 private:
  template <typename Vector>
  const Vector& As() const {
    return dynamic_cast<const Vector&>(vector_);
  }

  template <typename T, typename Make>
  Buffer Generate(Make make) const {
    Buffer buffer = OrThrow(Allocate<T>(rows_, context_));
    T* __restrict out = buffer->mutable_data_as<T>();
    if (valid_ == nullptr) {
      for (int64_t i = 0, rows = rows_; i < rows; ++i) out[i] = static_cast<T>(make(i));
    } else {
      for (int64_t i = 0, rows = rows_; i < rows; ++i) out[i] = valid_[i] != 0 ? static_cast<T>(make(i)) : T{};
    }
    return buffer;
  }

  template <typename T>
  Buffer Numbers() const {
    using Vector = std::conditional_t<std::is_integral_v<T>, orc::LongVectorBatch, orc::DoubleVectorBatch>;
    return Generate<T>([values = As<Vector>().data.data()](int64_t i) { return values[i]; });
  }

  Buffer FixedWidth(const DataType& type) const {
    using enum TypeId;
    switch (type.id) {
      case kBoolean: {
        const int64_t* values = As<orc::LongVectorBatch>().data.data();
        return OrThrow(MakeBitmap(rows_, context_, [=](int64_t i) { return values[i] != 0; }));
      }
      case kTinyInt:
        return Numbers<int8_t>();
      case kSmallInt:
        return Numbers<int16_t>();
      case kBigInt:
        return Numbers<int64_t>();
      case kTime:
        return type.precision <= 3 ? Numbers<int32_t>() : Numbers<int64_t>();
      case kFloat:
        return Numbers<float>();
      case kDouble:
        return Numbers<double>();
      case kDecimal:
        return Decimals();
      case kTimestamp:
      case kTimestampTz:
        return Timestamps(type);
      default:
        return Numbers<int32_t>();
    }
  }

  Buffer Decimals() const {
    if (const auto* narrow = dynamic_cast<const orc::Decimal64VectorBatch*>(&vector_)) {
      return Generate<Decimal>([values = narrow->values.data()](int64_t i) { return Decimal::From(values[i]); });
    }
    return Generate<Decimal>([values = As<orc::Decimal128VectorBatch>().values.data()](int64_t i) {
      return Decimal{values[i].getLowBits(), values[i].getHighBits()};
    });
  }

  Buffer Timestamps(const DataType& type) const {
    switch (TicksPerSecond(type)) {
      case 1'000:
        return Ticks<1'000>(type);
      case 1'000'000:
        return Ticks<1'000'000>(type);
      default:
        return Ticks<1'000'000'000>(type);
    }
  }

  template <int64_t kPerSecond>
  Buffer Ticks(const DataType& type) const {
    constexpr int64_t kNanosPerTick = 1'000'000'000 / kPerSecond;
    const int64_t* seconds = As<orc::TimestampVectorBatch>().data.data();
    const int64_t* nanos = As<orc::TimestampVectorBatch>().nanoseconds.data();
    JavaZone& zone = stored_.getKind() == orc::TIMESTAMP_INSTANT ? zones_.legacy : zones_.writer;
    return Generate<int64_t>([&](int64_t i) {
      const int64_t second = zone.WallClockAt(std::clamp(seconds[i], INT64_MIN / 2, INT64_MAX / 2));
      const int64_t fraction = (nanos[i] / kNanosPerTick) - (nanos[i] % kNanosPerTick < 0 ? 1 : 0);
      const Int128 ticks = (Int128{second} * kPerSecond) + fraction;
      if (ticks != static_cast<int64_t>(ticks)) [[unlikely]] {
        throw Unsupported("Arrow cannot hold a stored value as {}; nanoseconds reach from 1677 to 2262",
                          ToString(type));
      }
      return ticks;
    });
  }

  void CopyStrings(arrow::ArrayData& column) const {
    const auto& strings = As<orc::StringVectorBatch>();
    const char* const* starts = strings.data.data();
    const int64_t* lengths = strings.length.data();
    const Buffer ends = OrThrow(Allocate<int32_t>(rows_ + 1, context_));
    int32_t* offsets = ends->mutable_data_as<int32_t>();
    offsets[0] = 0;
    for (int64_t i = 0; i < rows_; ++i) {
      const int64_t length = valid_ == nullptr || valid_[i] != 0 ? lengths[i] : 0;
      if (length < 0 || length > INT32_MAX - offsets[i]) throw TooLarge();
      offsets[i + 1] = offsets[i] + static_cast<int32_t>(length);
    }
    // ORC pads CHAR with spaces, and Java takes them off again.
    if (stored_.getKind() == orc::CHAR) {
      for (int64_t i = 0, start = 0; i < rows_; ++i) {
        const std::string_view padded(starts[i], offsets[i + 1] - std::exchange(start, offsets[i + 1]));
        offsets[i + 1] = offsets[i] + static_cast<int32_t>(padded.find_last_not_of(' ') + 1);
      }
    }
    const Buffer bytes = OrThrow(Allocate<char>(offsets[rows_] + kShortCopy, context_));
    char* out = bytes->mutable_data_as<char>();
    // Strings from a dictionary lie outside the blob, and how much follows them is unknown.
    const auto blob = reinterpret_cast<uintptr_t>(strings.blob.data());
    const size_t blob_size = strings.blob.size();
    for (int64_t i = 0; i < rows_; ++i) {
      const size_t place = reinterpret_cast<uintptr_t>(starts[i]) - blob;
      CopyString(out + offsets[i], starts[i], offsets[i + 1] - offsets[i], place < blob_size ? blob_size - place : 0);
    }
    column.buffers.insert(column.buffers.end(), {ends, bytes});
  }

  void CopyMap(const DataType& type, arrow::ArrayData& column) const {
    const auto& map = As<orc::MapVectorBatch>();
    column.buffers.push_back(Offsets(map.offsets.data()));
    const Column keys = Child(*map.keys, type, 0);
    if (keys->null_count > 0) throw Unsupported("a map has a null key, which Arrow cannot hold");
    column.child_data = {arrow::ArrayData::Make(column.type->field(0)->type(), keys->length, {nullptr},
                                                {keys, Child(*map.elements, type, 1)}, 0)};
  }

  Buffer Offsets(const int64_t* offsets) const {
    if (!std::is_sorted(offsets, offsets + rows_ + 1) || offsets[rows_] > INT32_MAX) throw TooLarge();
    Buffer buffer = OrThrow(Allocate<int32_t>(rows_ + 1, context_));
    std::copy_n(offsets, rows_ + 1, buffer->mutable_data_as<int32_t>());
    return buffer;
  }

  Column Child(const orc::ColumnVectorBatch& vector, const DataType& collection, size_t i) const {
    return Copier(vector, *stored_.getSubtype(i), zones_, context_).Copy(collection.children[i].type);
  }

  static Error TooLarge() { return Corrupt("the lengths in an ORC column are damaged, or pass 2 GiB in one batch"); }

  const orc::ColumnVectorBatch& vector_;
  const orc::Type& stored_;
  StripeZones& zones_;
  const Context& context_;
  int64_t rows_;
  const char* valid_;
};

}  // namespace

std::vector<Column> ToColumns(const orc::ColumnVectorBatch& rows, const orc::Type& stored, Fields fields,
                              StripeZones& zones, const Context& context) {
  const auto& vectors = dynamic_cast<const orc::StructVectorBatch&>(rows).fields;
  std::vector<Column> columns;
  for (const Field& field : fields) {
    const std::optional<uint64_t> i = FindOrcField(stored, field.name);
    columns.push_back(i ? Copier(*vectors[*i], *stored.getSubtype(*i), zones, context).Copy(field.type)
                        : OrThrow(Repeat({}, field.type, static_cast<int64_t>(rows.numElements), context)));
  }
  return columns;
}

}  // namespace limno
