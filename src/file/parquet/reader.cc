#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>
#include <parquet/properties.h>
#include <parquet/schema.h>
#include <parquet/size_statistics.h>

#include "base/tasks.h"
#include "file/parquet/bounds.h"
#include "file/parquet/column_reader.h"
#include "file/parquet/parquet.h"
#include "file/parquet/stored_schema.h"
#include "file/parquet/stored_variants.h"
#include "model/buffers.h"

namespace limno {
namespace {

// Below this many values, handing columns to other threads costs more than it saves.
constexpr int64_t kParallelValues = 1 << 16;

Result<std::shared_ptr<parquet::FileMetaData>> ReadFooter(InputFile& file, const Context& context) {
  std::string tail(std::min<int64_t>(file.size(), 32 << 10), '\0');
  LIMNO_TRY(file.ReadAt(file.size() - std::ssize(tail), std::ssize(tail), tail.data()));
  if (tail.ends_with("PARE")) return Unsupported("encrypted Parquet files are not supported");
  if (tail.size() < 12 || !tail.ends_with("PAR1")) return Corrupt("not a Parquet file, or one that was cut short");
  uint32_t length = 0;
  std::memcpy(&length, tail.data() + tail.size() - 8, 4);
  if (length > file.size() - 12) return Corrupt("the footer is longer than the file");
  if (length + size_t{8} > tail.size()) {
    tail.resize(length + size_t{8});
    LIMNO_TRY(file.ReadAt(file.size() - std::ssize(tail), std::ssize(tail), tail.data()));
  }
  return parquet::FileMetaData::Make(tail.data() + tail.size() - 8 - length, &length,
                                     parquet::ReaderProperties(ArrowPool(context)));
}

// Repeated values take next to no room in pages, so strings and the elements of collections are counted by themselves.
int64_t RowBytes(const parquet::RowGroupMetaData& group) {
  double values = 0;
  for (int i = 0; i < group.num_columns(); ++i) {
    const parquet::ColumnDescriptor& column = *group.schema()->Column(i);
    const bool repeated = column.max_repetition_level() > 0;
    if (!repeated && column.physical_type() != parquet::Type::BYTE_ARRAY) continue;
    const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(i);
    if (repeated) values += 8.0 * chunk->num_values();
    if (const auto sizes = chunk->size_statistics()) values += sizes->unencoded_byte_array_data_bytes.value_or(0);
  }
  const double bytes = std::max<double>(values, group.total_byte_size());
  return static_cast<int64_t>(std::clamp<double>(bytes / group.num_rows(), 0, INT32_MAX));
}

class Reader final : public FileReader {
 public:
  Reader(std::shared_ptr<InputFile> file, std::shared_ptr<parquet::FileMetaData> footer, Context context)
      : file_(std::move(file)), footer_(std::move(footer)), context_(std::move(context)) {
    for (int i = 0; i < footer_->num_row_groups(); ++i) {
      groups_.push_back(footer_->RowGroup(i));
      const int64_t rows = groups_.back()->num_rows();
      if (rows < 0 || rows > (int64_t{1} << 40)) throw parquet::ParquetException("a row count is out of range");
      starts_.push_back(starts_.back() + rows);
      if (rows > 0) widest_row_ = std::max(widest_row_, RowBytes(*groups_.back()));
    }
    if (footer_->num_rows() != starts_.back()) throw parquet::ParquetException("the row counts disagree");
  }

  int64_t row_count() const override { return starts_.back(); }

  int64_t row_bytes() const override { return widest_row_ + (4 * footer_->num_columns()); }

  bool HasColumn(std::string_view name) const override { return Find(name) != nullptr; }

  Result<std::vector<StoredField>> StoredFields() const override {
    return DescribeParquetFields(*footer_->schema()->group_node());
  }

  Result<DataType> StoredType(const Field& field) const override {
    const parquet::schema::Node* node = Find(field.name);
    return node == nullptr ? field.type : WithStoredVariants(field.type, *node);
  }

  std::map<std::string, std::string> metadata() const override {
    std::map<std::string, std::string> all;
    const auto& stored = footer_->key_value_metadata();
    for (int64_t i = 0; stored && i < stored->size(); ++i) all.emplace(stored->key(i), stored->value(i));
    return all;
  }

  Result<std::vector<RowRange>> Blocks(const Predicate& filter, Fields fields) override {
    std::vector<RowRange> blocks;
    for (size_t i = 0; i < groups_.size(); ++i) {
      const RowRange rows{starts_[i], starts_[i + 1]};
      const auto stats = [&](int32_t id) { return StatsOf(*groups_[i], *FindField(fields, id)); };
      const Match match = rows.size() > 0 ? MatchStats(filter, rows.size(), stats) : Match::kNone;
      if (match == Match::kNone) continue;
      const RowRange kept =
          match == Match::kAll ? RowRange{0, rows.size()} : LIMNO_TRY(TrimByPages(*groups_[i], filter, fields));
      if (kept.size() > 0) blocks.push_back({rows.begin + kept.begin, rows.begin + kept.end});
    }
    return blocks;
  }

  Result<std::unique_ptr<RowCursor>> NewCursor(Fields fields) override {
    return std::make_unique<Cursor>(*this, fields);
  }

 private:
  class Cursor final : public RowCursor {
   public:
    Cursor(const Reader& reader, Fields fields) : reader_(reader), fields_(fields.begin(), fields.end()) {
      order_.resize(fields.size());
      std::ranges::iota(order_, 0);
      // Costly columns start first, so that no thread is left with one at the end.
      std::ranges::stable_partition(
          order_, [&](size_t i) { return IsVariableWidth(fields[i].type) || IsNested(fields[i].type); });
    }

    Result<Batch> Read(const RowSelection& rows) override {
      const size_t group = std::ranges::upper_bound(reader_.starts_, rows.range.begin) - reader_.starts_.begin() - 1;
      if (group != group_) {
        columns_.clear();
        for (const Field& field : fields_) {
          columns_.push_back(std::make_unique<ColumnReader>(*reader_.file_, *reader_.groups_.at(group),
                                                            reader_.Find(field.name), field.type, reader_.context_));
        }
        group_ = group;
      }
      const int64_t start = reader_.starts_[group];
      const RowSelection in_group{{rows.range.begin - start, rows.range.end - start}, rows.offsets};
      Batch batch{rows.count(), std::vector<Column>(fields_.size())};
      const auto read = [&](size_t turn) -> Status {
        batch.columns[order_[turn]] = LIMNO_TRY(columns_[order_[turn]]->Read(in_group));
        return {};
      };
      const bool small = rows.range.size() * std::ssize(fields_) < kParallelValues;
      LIMNO_TRY(ParallelFor(reader_.context_, fields_.size(), read, small ? 1 : 0));
      return batch;
    }

   private:
    const Reader& reader_;
    Schema fields_;
    std::vector<size_t> order_;
    size_t group_ = SIZE_MAX;
    std::vector<std::unique_ptr<ColumnReader>> columns_;
  };

  const parquet::schema::Node* Find(std::string_view name) const {
    const parquet::schema::GroupNode& root = *footer_->schema()->group_node();
    const int index = root.FieldIndex(std::string(name));
    return index < 0 ? nullptr : root.field(index).get();
  }

  Result<RowRange> TrimByPages(const parquet::RowGroupMetaData& group, const Predicate& filter, Fields fields) const {
    RowRange kept{0, group.num_rows()};
    for (const int32_t id : TestedFields(filter)) {
      const Field& field = *FindField(fields, id);
      const parquet::schema::Node* node = Find(field.name);
      const int index = node == nullptr ? -1 : footer_->schema()->ColumnIndex(*node);
      if (index < 0) continue;
      const Predicate own = Restrict(filter, [&](int32_t other) { return other == id; });
      const RowRange pages = LIMNO_TRY(MatchingPages(*file_, group, index, field.type, own, context_));
      kept = {std::max(kept.begin, pages.begin), std::min(kept.end, pages.end)};
    }
    return kept;
  }

  ColumnStats StatsOf(const parquet::RowGroupMetaData& group, const Field& field) const {
    const parquet::schema::Node* node = Find(field.name);
    if (node == nullptr) return {.null_count = group.num_rows()};
    const int index = footer_->schema()->ColumnIndex(*node);
    if (index < 0) return {};
    return ChunkStats(*group.ColumnChunk(index), *footer_->schema()->Column(index), field.type, context_);
  }

  std::shared_ptr<InputFile> file_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  Context context_;
  std::vector<std::unique_ptr<parquet::RowGroupMetaData>> groups_;
  std::vector<int64_t> starts_{0};
  int64_t widest_row_ = 1;
};

}  // namespace

Result<std::unique_ptr<FileReader>> OpenParquetReader(std::shared_ptr<InputFile> file, const FileOptions& /*options*/,
                                                      const Context& context) {
  std::shared_ptr<parquet::FileMetaData> footer = LIMNO_TRY(ReadFooter(*file, context));
  return std::make_unique<Reader>(std::move(file), std::move(footer), context);
}

}  // namespace limno
