#include "file/parquet/bounds.h"

#include <parquet/metadata.h>
#include <parquet/page_index.h>
#include <parquet/properties.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include "file/parquet/page_decoder.h"
#include "file/parquet/physical.h"
#include "model/buffers.h"

namespace limno {
namespace {

// In fewer rows, decoding a column is about as quick as reading its index.
constexpr int64_t kIndexedRows = 48 << 10;

// Null if the bound is not a value of the type.
Value DecodeBound(std::string bound, const parquet::ColumnDescriptor& column, const DataType& type,
                  const Context& context) {
  PhysicalValues stored{.count = 1};
  if (column.physical_type() == parquet::Type::BYTE_ARRAY) {
    stored.fixed = arrow::Buffer::FromVector(std::vector<int32_t>{0, static_cast<int32_t>(bound.size())});
    stored.bytes = arrow::Buffer::FromString(std::move(bound));
  } else if (bound.size() == PageDecoder::ValueWidth(column)) {
    stored.fixed = arrow::Buffer::FromString(std::move(bound));
  } else {
    return {};
  }
  const Result<Column> decoded = FromPhysical(stored, column, type, context);
  return decoded.ok() ? ValueAt(**decoded, 0) : Value{};
}

Result<std::string> ReadIndex(InputFile& file, parquet::IndexLocation location) {
  if (location.offset < 0 || location.length < 0 || location.length > file.size() - location.offset)
    return Corrupt("a page index lies outside the file");
  std::string bytes(location.length, '\0');
  LIMNO_TRY(file.ReadAt(location.offset, location.length, bytes.data()));
  return bytes;
}

}  // namespace

ColumnStats ChunkStats(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
                       const DataType& type, const Context& context) {
  const std::shared_ptr<parquet::EncodedStatistics> stored = chunk.encoded_statistics();
  ColumnStats stats;
  if (stored && stored->has_null_count) stats.null_count = stored->null_count;
  if (stored && stored->has_min && stored->has_max) {
    stats.min = DecodeBound(stored->min(), column, type, context);
    stats.max = DecodeBound(stored->max(), column, type, context);
  }
  return stats;
}

Result<RowRange> MatchingPages(InputFile& file, const parquet::RowGroupMetaData& group, int column,
                               const DataType& type, const Predicate& filter, const Context& context) {
  const int64_t rows = group.num_rows();
  const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(column);
  const parquet::ColumnDescriptor& stored = *group.schema()->Column(column);
  const auto bounds_at = chunk->GetColumnIndexLocation();
  const auto offsets_at = chunk->GetOffsetIndexLocation();
  // A chunk has no bounds where its writer's order of values cannot be trusted.
  if (rows < kIndexedRows || filter.KeepsAll() || !bounds_at || !offsets_at ||
      IsNull(ChunkStats(*chunk, stored, type, context).min))
    return RowRange{0, rows};

  const parquet::ReaderProperties properties(ArrowPool(context));
  std::string bytes = LIMNO_TRY(ReadIndex(file, *bounds_at));
  const auto bounds = parquet::ColumnIndex::Make(stored, bytes.data(), bytes.size(), properties);
  bytes = LIMNO_TRY(ReadIndex(file, *offsets_at));
  const auto offsets = parquet::OffsetIndex::Make(bytes.data(), bytes.size(), properties);
  std::vector<int64_t> starts;
  for (const parquet::PageLocation& page : offsets->page_locations()) starts.push_back(page.first_row_index);
  starts.push_back(rows);
  if (starts[0] != 0 || starts.size() != bounds->null_pages().size() + 1 || !std::ranges::is_sorted(starts))
    return Corrupt("the page index of column \"{}\" is damaged", stored.name());

  const auto may_match = [&](size_t page) {
    const int64_t count = starts[page + 1] - starts[page];
    ColumnStats stats;
    if (bounds->has_null_counts() && bounds->null_counts()[page] >= 0) stats.null_count = bounds->null_counts()[page];
    if (!bounds->null_pages()[page]) {
      stats.min = DecodeBound(bounds->encoded_min_values()[page], stored, type, context);
      stats.max = DecodeBound(bounds->encoded_max_values()[page], stored, type, context);
    }
    return MatchStats(filter, count, [&](int32_t) { return stats; }) != Match::kNone;
  };
  size_t first = 0;
  size_t end = starts.size() - 1;
  while (first < end && !may_match(first)) ++first;
  while (first < end && !may_match(end - 1)) --end;
  return RowRange{starts[first], starts[end]};
}

}  // namespace limno
