#include "model/gather.h"

#include <algorithm>
#include <cstring>

#include <arrow/util/bit_util.h>

#include "model/buffers.h"

namespace limno {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;
using Rows = std::span<const RowRef>;

// How many rows ahead memory is asked for: enough to cover a cache miss.
constexpr size_t kLookAhead = 32;

template <typename View>
std::vector<View> ViewsOf(std::span<const Column> sources) {
  std::vector<View> views;
  views.reserve(sources.size());
  for (const Column& source : sources) views.emplace_back(*source);
  return views;
}

template <typename T>
std::vector<const T*> ValuesOf(std::span<const Column> sources) {
  std::vector<const T*> values;
  values.reserve(sources.size());
  for (const Column& source : sources) values.push_back(source->GetValues<T>(1));
  return values;
}

// Calls `visit(i, pointer to the value of rows[i])` in order.
template <typename T, typename Visitor>
void VisitScattered(const std::vector<const T*>& sources, Rows rows, Visitor visit) {
  const T* const* values = sources.data();
  size_t i = 0;
  for (; i + kLookAhead < rows.size(); ++i) {
    __builtin_prefetch(values[rows[i + kLookAhead].source] + rows[i + kLookAhead].row);
    visit(i, values[rows[i].source] + rows[i].row);
  }
  for (; i < rows.size(); ++i) visit(i, values[rows[i].source] + rows[i].row);
}

template <typename T>
Result<Buffer> GatherFixed(std::span<const Column> sources, Rows rows, const Context& context) {
  Buffer buffer = LIMNO_TRY(Allocate<T>(std::ssize(rows), context));
  T* out = buffer->mutable_data_as<T>();
  VisitScattered(ValuesOf<T>(sources), rows, [out](size_t i, const T* value) { out[i] = *value; });
  return buffer;
}

Result<Buffer> GatherValues(std::span<const Column> sources, Rows rows, const Context& context) {
  switch (sources[0]->type->bit_width()) {
    case 1:
      return MakeBitmap(std::ssize(rows), context, [&](int64_t i) {
        const arrow::ArrayData& source = *sources[rows[i].source];
        return arrow::bit_util::GetBit(source.buffers[1]->data(), source.offset + rows[i].row);
      });
    case 8:
      return GatherFixed<uint8_t>(sources, rows, context);
    case 16:
      return GatherFixed<uint16_t>(sources, rows, context);
    case 32:
      return GatherFixed<uint32_t>(sources, rows, context);
    case 64:
      return GatherFixed<uint64_t>(sources, rows, context);
    default:
      return GatherFixed<Decimal>(sources, rows, context);
  }
}

// The offsets of gathered strings or lists, and where each one starts in its source.
struct Extents {
  Buffer offsets;
  Buffer starts;
  int64_t total = 0;
};

Result<Extents> GatherExtents(std::span<const Column> sources, Rows rows, const Context& context) {
  Extents extents{LIMNO_TRY(Allocate<int32_t>(std::ssize(rows) + 1, context)),
                  LIMNO_TRY(Allocate<int32_t>(std::ssize(rows), context))};
  auto* offsets = extents.offsets->mutable_data_as<int32_t>();
  auto* starts = extents.starts->mutable_data_as<int32_t>();
  int64_t total = 0;
  offsets[0] = 0;
  VisitScattered(ValuesOf<int32_t>(sources), rows, [&](size_t i, const int32_t* offset) {
    total += offset[1] - offset[0];
    starts[i] = offset[0];
    offsets[i + 1] = static_cast<int32_t>(total);
  });
  if (total > INT32_MAX) return BatchTooLarge();
  extents.total = total;
  return extents;
}

Status GatherStrings(std::span<const Column> sources, Rows rows, const Context& context, arrow::ArrayData& out) {
  const Extents extents = LIMNO_TRY(GatherExtents(sources, rows, context));
  const Buffer bytes = LIMNO_TRY(Allocate<char>(extents.total + kShortCopy, context));
  const auto* offsets = extents.offsets->data_as<int32_t>();
  const auto* starts = extents.starts->data_as<int32_t>();
  char* target = bytes->mutable_data_as<char>();
  std::vector<std::string_view> readable;
  for (const Column& source : sources) {
    const Strings strings(*source);
    readable.emplace_back(strings.bytes, source->length == 0 ? 0 : strings.offsets[source->length]);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    if (const size_t ahead = i + kLookAhead; ahead < rows.size()) {
      const char* text = readable[rows[ahead].source].data() + starts[ahead];
      __builtin_prefetch(text);
      __builtin_prefetch(text + kShortCopy - 1);
    }
    const std::string_view source = readable[rows[i].source];
    CopyString(target + offsets[i], source.data() + starts[i], offsets[i + 1] - offsets[i], source.size() - starts[i]);
  }
  out.buffers.push_back(extents.offsets);
  out.buffers.push_back(arrow::SliceBuffer(bytes, 0, extents.total));
  return {};
}

Status GatherLists(std::span<const Column> sources, Rows rows, const Context& context, arrow::ArrayData& out) {
  const Extents extents = LIMNO_TRY(GatherExtents(sources, rows, context));
  const auto* offsets = extents.offsets->data_as<int32_t>();
  const auto* starts = extents.starts->data_as<uint32_t>();
  std::vector<RowRef> elements;
  elements.reserve(extents.total);
  for (size_t i = 0; i < rows.size(); ++i) {
    for (int32_t k = 0; k < offsets[i + 1] - offsets[i]; ++k) elements.push_back({rows[i].source, starts[i] + k});
  }
  std::vector<Column> children;
  for (const Column& source : sources) children.push_back(source->child_data[0]);
  out.buffers.push_back(extents.offsets);
  out.child_data.push_back(LIMNO_TRY(Gather(children, elements, context)));
  return {};
}

Status GatherStructs(std::span<const Column> sources, Rows rows, const Context& context, arrow::ArrayData& out) {
  for (size_t field = 0; field < sources[0]->child_data.size(); ++field) {
    std::vector<Column> children;
    for (const Column& source : sources) {
      children.push_back(source->child_data[field]->Slice(source->offset, source->length));
    }
    out.child_data.push_back(LIMNO_TRY(Gather(children, rows, context)));
  }
  return {};
}

std::vector<RowRef> RefsTo(std::span<const uint32_t> rows) {
  std::vector<RowRef> refs(rows.size());
  std::ranges::transform(rows, refs.begin(), [](uint32_t row) { return RowRef{0, row}; });
  return refs;
}

}  // namespace

Result<Column> Gather(std::span<const Column> sources, Rows rows, const Context& context) {
  Column out = arrow::ArrayData::Make(sources[0]->type, std::ssize(rows), {nullptr}, 0);
  if (std::ranges::any_of(sources, [](const Column& source) { return source->GetNullCount() > 0; })) {
    const std::vector<Validity> valid = ViewsOf<Validity>(sources);
    out->buffers[0] =
        LIMNO_TRY(MakeBitmap(out->length, context, [&](int64_t i) { return valid[rows[i].source][rows[i].row]; }));
    out->null_count = arrow::kUnknownNullCount;
  }
  switch (out->type->id()) {
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      LIMNO_TRY(GatherStrings(sources, rows, context, *out));
      break;
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      LIMNO_TRY(GatherLists(sources, rows, context, *out));
      break;
    case arrow::Type::STRUCT:
      LIMNO_TRY(GatherStructs(sources, rows, context, *out));
      break;
    default:
      out->buffers.push_back(LIMNO_TRY(GatherValues(sources, rows, context)));
  }
  return out;
}

Result<Column> Take(const Column& source, std::span<const uint32_t> rows, const Context& context) {
  return Gather({&source, 1}, RefsTo(rows), context);
}

Result<Batch> Take(const Batch& source, std::span<const uint32_t> rows, const Context& context) {
  const std::vector<RowRef> refs = RefsTo(rows);
  Batch taken{.rows = std::ssize(rows)};
  for (const Column& column : source.columns) taken.columns.push_back(LIMNO_TRY(Gather({&column, 1}, refs, context)));
  return taken;
}

}  // namespace limno
