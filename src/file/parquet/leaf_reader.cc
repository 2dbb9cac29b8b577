#include "file/parquet/leaf_reader.h"

#include <algorithm>
#include <cstring>

#include <arrow/buffer_builder.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "file/parquet/physical.h"
#include "file/parquet/widths.h"
#include "model/buffers.h"

namespace limno {
namespace {

// Collects picked slots in the column's physical type.
class SlotCollector {
 public:
  SlotCollector(const parquet::ColumnDescriptor& column, int64_t expected, const Context& context)
      : column_(column),
        context_(context),
        width_(PageDecoder::ValueWidth(column)),
        expected_(expected),
        fixed_(ArrowPool(context)),
        bytes_(ArrowPool(context)) {}

  // `slot(i)` is the position in the page of the i-th slot to pick.
  template <typename Slot>
  Status Pick(const DecodedPage& page, int64_t count, Slot slot) {
    if (page.definitions != nullptr) {
      valid_.resize(count_ + count, 1);
      const int16_t defined = column_.max_definition_level();
      uint8_t* valid = valid_.data() + count_;
      for (int64_t i = 0; i < count; ++i) valid[i] = page.definitions[slot(i)] == defined;
    }
    if (page.indices == nullptr) return Copy(page, count, slot);
    return Copy(page, count, [indices = page.indices, slot](int64_t i) { return indices[slot(i)]; });
  }

  Result<Column> Finish(const DataType& type) {
    PhysicalValues values{.count = count_};
    if (!valid_.empty()) {
      valid_.resize(count_, 1);
      values.validity = LIMNO_TRY(MakeBitmap(count_, context_, [&](int64_t i) { return valid_[i]; }));
    }
    if (is_string() && count_ == 0) LIMNO_TRY(fixed_.Append(4, 0));
    values.fixed = LIMNO_TRY(fixed_.Finish(false));
    if (is_string()) values.bytes = LIMNO_TRY(bytes_.Finish(false));
    return FromPhysical(values, column_, type, context_);
  }

 private:
  bool is_string() const { return column_.physical_type() == parquet::Type::BYTE_ARRAY; }

  template <typename Entry>
  Status Copy(const DecodedPage& page, int64_t count, Entry entry) {
    LIMNO_TRY(is_string() ? CopyStrings(page, count, entry) : CopyFixed(page, count, entry));
    count_ += count;
    return {};
  }

  template <typename Entry>
  Status CopyFixed(const DecodedPage& page, int64_t count, Entry entry) {
    LIMNO_TRY(fixed_.Reserve(std::max(count, expected_ - count_) * width_));
    uint8_t* __restrict out = fixed_.mutable_data() + fixed_.length();
    const uint8_t* values = page.values;
    VisitWidth(width_, [=](auto width) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) std::memcpy(out + (i * width), values + (entry(i) * width), width);
    });
    fixed_.UnsafeAdvance(count * width_);
    return {};
  }

  template <typename Entry>
  Status CopyStrings(const DecodedPage& page, int64_t count, Entry entry) {
    LIMNO_TRY(fixed_.Reserve((std::max(count, expected_ - count_) + 1) * 4));
    if (count_ == 0) fixed_.UnsafeAppend(4, 0);
    int32_t* offsets = fixed_.mutable_data_as<int32_t>() + count_;
    const auto* strings = reinterpret_cast<const parquet::ByteArray*>(page.values);
    int64_t end = bytes_.length();
    for (int64_t i = 0; i < count; ++i) offsets[i + 1] = static_cast<int32_t>(end += strings[entry(i)].len);
    if (end > INT32_MAX) return Unsupported("a batch of column {} would hold more than 2 GiB", column_.name());
    if (end + static_cast<int64_t>(kShortCopy) > bytes_.capacity()) {
      // Guess the whole batch from its start, so that the buffer seldom moves.
      const int64_t ahead = std::max<int64_t>(expected_ - count_ - count, 0) * (end + (end / 16)) / (count_ + count);
      LIMNO_TRY(bytes_.Reserve(end - bytes_.length() + std::min<int64_t>(ahead, 16 << 20) + kShortCopy));
    }
    uint8_t* out = bytes_.mutable_data() + bytes_.length();
    const uint8_t* readable_end = page.readable_end;
    for (int64_t i = 0; i < count; ++i) {
      const parquet::ByteArray text = strings[entry(i)];
      CopyString(out, text.ptr, text.len, readable_end != nullptr && text.ptr != nullptr ? readable_end - text.ptr : 0);
      out += text.len;
    }
    fixed_.UnsafeAdvance(count * 4);
    bytes_.UnsafeAdvance(end - bytes_.length());
    return {};
  }

  const parquet::ColumnDescriptor& column_;
  const Context& context_;
  size_t width_;
  int64_t expected_;
  int64_t count_ = 0;
  arrow::BufferBuilder fixed_;  // Values, or the offsets of strings.
  arrow::BufferBuilder bytes_;
  std::vector<uint8_t> valid_;  // Ends after the last page that had nulls.
};

auto Consecutive(int64_t first) {
  return [first](int64_t i) { return first + i; };
}

void AppendLevels(std::vector<int16_t>& out, const int16_t* levels, RowRange range, int16_t otherwise) {
  if (levels == nullptr) {
    out.resize(out.size() + range.size(), otherwise);
  } else {
    out.insert(out.end(), levels + range.begin, levels + range.end);
  }
}

}  // namespace

LeafReader::LeafReader(InputFile& file, const parquet::ColumnChunkMetaData& chunk,
                       const parquet::ColumnDescriptor& column, const DataType* type, const Context& context)
    : column_(column),
      type_(type),
      context_(context),
      pages_(file, chunk, column, context),
      slot_count_(chunk.num_values()) {}

Result<Column> LeafReader::ReadRows(const RowSelection& rows) {
  SlotCollector collector(column_, rows.count(), context_);
  for (int64_t row = rows.range.begin; rows.whole() && row < rows.range.end;) {
    const DecodedPage& page = pages_.PageOf(row);
    const int64_t count = std::min(rows.range.end, page.slots.end) - row;
    LIMNO_TRY(collector.Pick(page, count, Consecutive(row - page.slots.begin)));
    row += count;
  }
  for (std::span<const uint32_t> left = rows.offsets; !left.empty();) {
    const DecodedPage& page =
        pages_.PageOf(rows.range.begin + left[0], left.size() > 1 ? rows.range.begin + left[1] : INT64_MAX);
    const int64_t count = std::lower_bound(left.begin(), left.end(), page.slots.end - rows.range.begin) - left.begin();
    const int64_t shift = rows.range.begin - page.slots.begin;
    LIMNO_TRY(collector.Pick(page, count, [offsets = left.data(), shift](int64_t i) { return offsets[i] + shift; }));
    left = left.subspan(count);
  }
  return collector.Finish(*type_);
}

Result<LeafSlots> LeafReader::ReadSlots(RowRange rows) {
  SlotCollector collector(column_, rows.size(), context_);
  LeafSlots slots;
  if (column_.max_repetition_level() == 0) next_slot_ = next_row_ = rows.begin;
  // A row ends only where the next one starts, which may be on a later page.
  for (bool ended = false; !ended && next_slot_ < slot_count_;) {
    const DecodedPage& page = pages_.PageOf(next_slot_);
    int64_t slot = next_slot_ - page.slots.begin;
    const auto advance_to = [&](int64_t row) {
      for (; slot < page.slots.size(); ++slot) {
        const bool starts_row = page.repetitions == nullptr || page.repetitions[slot] == 0;
        if (starts_row && next_row_ == row) break;
        next_row_ += static_cast<int64_t>(starts_row);
      }
      return slot;
    };
    const int64_t begin = next_row_ <= rows.begin ? advance_to(rows.begin) : slot;
    const RowRange taken{begin, advance_to(rows.end)};
    if (taken.size() > 0 && type_ != nullptr) LIMNO_TRY(collector.Pick(page, taken.size(), Consecutive(taken.begin)));
    AppendLevels(slots.definitions, page.definitions, taken, column_.max_definition_level());
    AppendLevels(slots.repetitions, page.repetitions, taken, 0);
    next_slot_ = page.slots.begin + taken.end;
    ended = taken.end < page.slots.size();
  }
  if (next_row_ != rows.end) return Corrupt("column {} has fewer rows than its row group", column_.name());
  if (type_ != nullptr) slots.values = LIMNO_TRY(collector.Finish(*type_));
  return slots;
}

}  // namespace limno
