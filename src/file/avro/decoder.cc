#include "file/avro/decoder.h"

#include <algorithm>

#include <arrow/util/bit_util.h>

#include "model/buffers.h"

// Every value starts at or before the end of its block, which is tested, and so a few bytes of it lie in the padding at
// worst. Lengths and counts are tested against what is left.
namespace limno::avro {
namespace {

using In = const uint8_t*;

[[noreturn, gnu::cold]] void Damaged(std::string_view cause) { throw Corrupt("an Avro block is damaged: {}", cause); }

[[noreturn, gnu::cold]] void TooLarge() { throw Unsupported("a batch of one column would hold more than 2 GiB"); }

[[gnu::always_inline]] inline void CheckInside(In in, In end) {
  if (in > end) [[unlikely]]
    Damaged("it ends inside a value");
}

[[gnu::always_inline]] inline int64_t ReadLength(In& in, In end, int32_t fixed_size) {
  const int64_t length = fixed_size < 0 ? ReadLong(in) : fixed_size;
  if (length < 0 || length > end - in) [[unlikely]]
    Damaged("a length reaches past its end");
  return length;
}

// The items in the next part of an array or map. Those that Limno reads take a byte at least.
[[gnu::always_inline]] inline int64_t ReadCount(In& in, In end) {
  CheckInside(in, end);
  int64_t count = ReadLong(in);
  if (count < 0) [[unlikely]] {
    count = -std::max(count, -INT64_MAX);
    ReadLong(in);
  }
  if (count > end - in) [[unlikely]]
    Damaged("a count reaches past its end");
  return count;
}

// Counts the bytes that end an integer, eight at a time.
In SkipIntegers(int64_t count, In in, In end) {
  for (;; in += 8) {
    CheckInside(in, end);
    uint64_t word = 0;
    std::memcpy(&word, in, 8);
    uint64_t stops = ~word & 0x8080808080808080;
    const auto found = static_cast<int64_t>(((stops >> 7) * 0x0101010101010101) >> 56);
    if (found >= count) {
      while (--count > 0) stops &= stops - 1;
      return in + (std::countr_zero(stops) / 8) + 1;
    }
    count -= found;
  }
}

// An entry of a map from integers to bytes.
bool IsNumberedBytes(const StoredType& type) {
  return type.kind == Kind::kRecord && type.children.size() == 2 && type.children[0].type->integers == 1 &&
         type.children[1].type->kind == Kind::kBytes;
}

In SkipNumberedBytes(int64_t count, In in, In end) {
  for (; count > 0; --count) {
    CheckInside(in, end);
    ReadLong(in);
    const int64_t length = ReadLength(in, end, -1);
    in += length;
  }
  return in;
}

In SkipNested(const StoredType& type, In in, In end);

[[gnu::always_inline]] inline In SkipValue(const StoredType& declared, In in, In end) {
  CheckInside(in, end);
  const StoredType* type = &declared;
  if (type->kind == Kind::kUnion) {
    const auto branch = static_cast<uint64_t>(ReadLong(in));
    if (branch >= type->children.size()) Damaged("a union lacks the branch that a value names");
    type = type->children[branch].type;
  }
  switch (type->kind) {
    case Kind::kNull:
      return in;
    case Kind::kBoolean:
      return in + 1;
    case Kind::kInt:
    case Kind::kLong:
    case Kind::kEnum:
      ReadLong(in);
      return in;
    case Kind::kFloat:
      return in + 4;
    case Kind::kDouble:
      return in + 8;
    case Kind::kBytes:
    case Kind::kString:
    case Kind::kFixed: {
      const int64_t length = ReadLength(in, end, type->kind == Kind::kFixed ? type->size : -1);
      return in + length;
    }
    default:
      return SkipNested(*type, in, end);
  }
}

// Most of an Iceberg manifest is maps from integers to integers or bytes, so those have loops of their own.
In SkipItems(const StoredType& collection, int64_t count, In in, In end) {
  const StoredType& item = *collection.children[0].type;
  if (collection.kind == Kind::kArray && item.integers > 0) return SkipIntegers(count * item.integers, in, end);
  if (collection.kind == Kind::kArray && IsNumberedBytes(item)) return SkipNumberedBytes(count, in, end);
  for (int64_t i = 0; i < count; ++i) {
    if (collection.kind == Kind::kMap) {
      CheckInside(in, end);
      const int64_t key = ReadLength(in, end, -1);
      in += key;
    }
    in = SkipValue(item, in, end);
  }
  return in;
}

In SkipNested(const StoredType& type, In in, In end) {
  if (type.kind == Kind::kUnion) Damaged("a union holds a union");
  if (type.kind == Kind::kRecord) {
    for (const StoredChild& field : type.children) in = SkipValue(*field.type, in, end);
    return in;
  }
  while (const int64_t count = ReadCount(in, end)) in = SkipItems(type, count, in, end);
  return in;
}

// The bytes that a row takes in `Step::values`.
int WidthOf(Op op) {
  switch (op) {
    case Op::kSkip:
    case Op::kStruct:
      return 0;
    case Op::kBoolean:
    case Op::kInt8:
      return 1;
    case Op::kInt16:
      return 2;
    case Op::kInt64:
    case Op::kRescaledTimestamp:
    case Op::kDouble:
      return 8;
    case Op::kDecimal:
      return 16;
    default:
      return 4;
  }
}

bool HasOffsets(const Step& step) { return step.op == Op::kBytes || step.op == Op::kList; }

template <typename T>
T* ValuesOf(Step& step) {
  return reinterpret_cast<T*>(step.values.data);
}

template <typename T>
[[gnu::always_inline]] inline void ReadInteger(Step& step, int64_t row, In& in) {
  const int64_t value = ReadLong(in);
  if (value != static_cast<T>(value)) [[unlikely]]
    Damaged("an integer is too large for its column");
  ValuesOf<T>(step)[row] = static_cast<T>(value);
}

int64_t Rescale(const Step& step, int64_t ticks) {
  const int64_t from = step.stored->ticks_per_second;
  const int64_t to = TicksPerSecond(*step.type);
  if (from > to) return (ticks / (from / to)) - (ticks % (from / to) < 0 ? 1 : 0);
  if (__builtin_mul_overflow(ticks, to / from, &ticks)) Damaged("a timestamp is too large for its column");
  return ticks;
}

// From big-endian two's complement.
Decimal ReadDecimal(In in, int64_t length) {
  if (length == 0 || length > 16) Damaged("a decimal has no bytes or more than 16");
  unsigned __int128 bits = 0;
  std::memcpy(&bits, in, 16);
  return Decimal::From(static_cast<Int128>(std::byteswap(bits)) >> (128 - (8 * length)));
}

// Fills the columns of a plan.
class Filler {
 public:
  Filler(const Context& context, In end) : context_(context), end_(end) {}

  void Reserve(Step& step, int64_t rows) const {
    if (rows <= step.capacity && step.capacity > 0) return;
    if (rows > INT32_MAX) TooLarge();
    step.capacity = std::max({rows, step.capacity * 2, int64_t{1}});
    if (step.validity.data != nullptr) GrowValidity(step);
    if (const int width = WidthOf(step.op)) Grow(step.values, (step.capacity + 1) * width);
    if (HasOffsets(step)) ValuesOf<int32_t>(step)[0] = 0;
    if (step.op != Op::kStruct) return;
    for (Step& child : step.children) Reserve(child, step.capacity);
  }

  In ReadStruct(Step& step, int64_t row, In in) const {
    for (Step& child : step.children) in = ReadValue(child, row, in);
    return in;
  }

  Column Finish(Step& step, int64_t rows) const {
    Reserve(step, rows);
    Column column = arrow::ArrayData::Make(step.arrow_type, rows, {Release(step.validity, (rows + 7) / 8)},
                                           std::exchange(step.null_count, 0));
    const int64_t extent = HasOffsets(step) ? ValuesOf<int32_t>(step)[rows] : 0;
    if (step.op == Op::kStruct) {
      column->child_data = FinishFields(step, rows);
    } else if (step.op == Op::kBoolean) {
      const uint8_t* flags = step.values.data;
      column->buffers.push_back(OrThrow(MakeBitmap(rows, context_, [=](int64_t row) { return flags[row] != 0; })));
    } else {
      column->buffers.push_back(Release(step.values, (rows + (HasOffsets(step) ? 1 : 0)) * WidthOf(step.op)));
    }
    if (step.op == Op::kBytes) {
      Grow(step.bytes, extent);
      column->buffers.push_back(Release(step.bytes, extent));
    } else if (step.op == Op::kList) {
      column->child_data.push_back(Finish(step.children[0], extent));
      if (step.type->id != TypeId::kArray && column->child_data[0]->child_data[0]->null_count > 0) {
        throw Unsupported("a map has a null key, which Arrow cannot hold");
      }
    }
    step.capacity = 0;
    return column;
  }

 private:
  void Grow(Output& output, int64_t bytes) const {
    if (output.buffer == nullptr) {
      output.buffer = OrThrow(arrow::AllocateResizableBuffer(bytes, ArrowPool(context_)));
    } else if (bytes > output.capacity) {
      OrThrow(output.buffer->Resize(bytes));
    }
    output.data = output.buffer->mutable_data();
    output.capacity = output.buffer->size();
  }

  static std::shared_ptr<arrow::Buffer> Release(Output& output, int64_t bytes) {
    if (output.buffer != nullptr) OrThrow(output.buffer->Resize(bytes, /*shrink_to_fit=*/false));
    return std::exchange(output, {}).buffer;
  }

  void GrowValidity(Step& step) const {
    const int64_t filled = step.validity.capacity;
    Grow(step.validity, (step.capacity + 7) / 8);
    std::memset(step.validity.data + filled, 0xff, step.validity.capacity - filled);
  }

  std::vector<Column> FinishFields(Step& step, int64_t rows) const {
    std::vector<Column> columns(step.fields.size());
    for (Step& child : step.children) {
      if (child.op != Op::kSkip) columns[child.position] = Finish(child, rows);
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i] == nullptr) columns[i] = OrThrow(Repeat({}, step.fields[i].type, rows, context_));
    }
    return columns;
  }

  void PutNothing(Step& step, int64_t row, bool null) const {
    if (null) {
      if (step.validity.data == nullptr) GrowValidity(step);
      arrow::bit_util::ClearBit(step.validity.data, row);
      ++step.null_count;
    }
    if (HasOffsets(step)) {
      ValuesOf<int32_t>(step)[row + 1] = ValuesOf<int32_t>(step)[row];
    } else if (const int width = WidthOf(step.op)) {
      std::memset(step.values.data + (row * width), 0, width);
    } else {
      for (Step& child : step.children) PutNothing(child, row, child.nullable);
    }
  }

  // Guesses the bytes of all rows from those so far.
  [[gnu::noinline]] void GrowBytes(Step& step, int64_t row, int64_t needed) const {
    if (needed > INT32_MAX) TooLarge();
    const int64_t guess = std::min(needed / (row + 1) * step.capacity * 9 / 8, needed * 64);
    Grow(step.bytes, std::min<int64_t>(std::max(guess, needed * 3 / 2), INT32_MAX));
  }

  [[gnu::always_inline]] In ReadBytes(Step& step, int64_t row, In in) const {
    const int64_t length = ReadLength(in, end_, step.fixed_size);
    int32_t* offset = ValuesOf<int32_t>(step) + row;
    const int64_t start = offset[0];
    const int64_t needed = start + length + int64_t{kShortCopy};
    if (needed > step.bytes.capacity) [[unlikely]]
      GrowBytes(step, row, needed);
    offset[1] = static_cast<int32_t>(start + length);
    CopyString(step.bytes.data + start, in, length, kPadding);
    return in + length;
  }

  In ReadList(Step& step, int64_t row, In in) const {
    Step& items = step.children[0];
    int64_t item = ValuesOf<int32_t>(step)[row];
    while (const int64_t count = ReadCount(in, end_)) {
      const int64_t last = item + count;
      if (last > INT32_MAX) TooLarge();
      if (last > items.capacity) Reserve(items, last);
      for (; item < last; ++item) in = ReadValue(items, item, in);
    }
    ValuesOf<int32_t>(step)[row + 1] = static_cast<int32_t>(item);
    return in;
  }

  [[gnu::always_inline]] In ReadValue(Step& step, int64_t row, In in) const {
    CheckInside(in, end_);
    if (step.value_branch >= 0) {
      const uint8_t branch = *in++;
      if (branch != 2 * step.value_branch) {
        if ((branch & ~2) != 0) Damaged("a union lacks the branch that a value names");
        PutNothing(step, row, /*null=*/true);
        return in;
      }
    }
    switch (step.op) {
      case Op::kSkip:
        return SkipValue(*step.stored, in, end_);
      case Op::kBoolean:
        step.values.data[row] = *in;
        return in + 1;
      case Op::kInt8:
        ReadInteger<int8_t>(step, row, in);
        return in;
      case Op::kInt16:
        ReadInteger<int16_t>(step, row, in);
        return in;
      case Op::kInt32:
        ReadInteger<int32_t>(step, row, in);
        return in;
      case Op::kInt64:
        ReadInteger<int64_t>(step, row, in);
        return in;
      case Op::kRescaledTimestamp:
        ValuesOf<int64_t>(step)[row] = Rescale(step, ReadLong(in));
        return in;
      case Op::kFloat:
        std::memcpy(ValuesOf<float>(step) + row, in, 4);
        return in + 4;
      case Op::kDouble:
        std::memcpy(ValuesOf<double>(step) + row, in, 8);
        return in + 8;
      case Op::kDecimal: {
        const int64_t length = ReadLength(in, end_, step.fixed_size);
        ValuesOf<Decimal>(step)[row] = ReadDecimal(in, length);
        return in + length;
      }
      case Op::kBytes:
        return ReadBytes(step, row, in);
      case Op::kList:
        return ReadList(step, row, in);
      case Op::kStruct:
        return ReadStruct(step, row, in);
    }
    std::unreachable();
  }

  const Context& context_;
  In end_;
};

}  // namespace

Decoder::Decoder(const StoredType& record, Fields fields, Context context)
    : record_(record),
      fields_(fields.begin(), fields.end()),
      context_(std::move(context)),
      root_(OrThrow(PlanRecord(record, fields_))) {}

void Decoder::Expect(int64_t rows) { Filler(context_, nullptr).Reserve(root_, rows); }

Padded Decoder::Decode(Padded in, int64_t rows) {
  In next = in.data();
  In end = next + in.size();
  const Filler filler(context_, end);
  filler.Reserve(root_, rows_ + rows);
  for (int64_t row = rows_; row < rows_ + rows; ++row) next = filler.ReadStruct(root_, row, next);
  CheckInside(next, end);
  rows_ += rows;
  return {next, end};
}

Padded Decoder::Skip(Padded in, int64_t rows) const {
  In next = in.data();
  In end = next + in.size();
  for (int64_t row = 0; row < rows; ++row) next = SkipNested(record_, next, end);
  CheckInside(next, end);
  return {next, end};
}

Batch Decoder::Finish() {
  const int64_t rows = std::exchange(rows_, 0);
  return {rows, std::move(Filler(context_, nullptr).Finish(root_, rows)->child_data)};
}

}  // namespace limno::avro
