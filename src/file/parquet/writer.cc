#include <algorithm>
#include <numeric>

#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>
#include <parquet/page_index.h>
#include <parquet/size_statistics.h>

#include "base/tasks.h"
#include "file/parquet/label_shapes.h"
#include "file/parquet/leaf_encoder.h"
#include "file/parquet/parquet.h"
#include "file/parquet/stored_schema.h"
#include "file/shredding.h"
#include "model/buffers.h"
#include "model/variant/type.h"

namespace limno {
namespace {

constexpr int64_t kPageRows = 32 << 10;
// Of one page of each column together: what a reader holds for each file that it merges.
constexpr int64_t kPageSetBytes = 4 << 20;
constexpr int64_t kRowGroupRows = 1 << 20;

// Joins page headers and small pages into fewer writes, and lets large pages pass without a copy.
class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  using OutputStream::Write;

  arrow::Status Write(const void* data, int64_t length) override {
    constexpr size_t kJoinedBytes = 64 << 10;
    const std::string_view bytes(static_cast<const char*>(data), length);
    position_ += length;
    if (bytes.size() < kJoinedBytes) pending_.append(bytes);
    if (bytes.size() >= kJoinedBytes || pending_.size() >= kJoinedBytes) ARROW_RETURN_NOT_OK(Flush());
    return bytes.size() < kJoinedBytes ? arrow::Status::OK() : Carry(file_->Write(bytes));
  }

  arrow::Status Flush() override {
    const Status status = pending_.empty() ? Status{} : file_->Write(pending_);
    pending_.clear();
    return Carry(status);
  }

  arrow::Status Close() override {
    ARROW_RETURN_NOT_OK(Flush());
    return Carry(file_->Close());
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  bool closed() const override { return false; }

 private:
  static arrow::Status Carry(const Status& status) {
    return status.ok() ? arrow::Status::OK() : ToArrowStatus(status.error());
  }

  std::unique_ptr<OutputFile> file_;
  std::string pending_;
  int64_t position_ = 0;
};

void CollectLeaves(const Field& field, Schema& leaves) {
  if (!IsNested(field.type)) leaves.push_back(field);
  for (const Field& child : field.type.children) CollectLeaves(child, leaves);
}

// Java Paimon reads the parts of a variant that is not shredded by position, the value first.
void OrderVariantParts(Schema& fields) {
  for (Field& field : fields) {
    Schema& parts = field.type.children;
    if (field.type.id == TypeId::kVariant && TypedPart(field.type) == nullptr) std::swap(parts[0], parts[1]);
    OrderVariantParts(parts);
  }
}

class Writer final : public FileWriter {
 public:
  Writer(std::unique_ptr<OutputFile> output, Fields fields, arrow::Compression::type codec, const FileOptions& options,
         const Context& context)
      : context_(context), options_(options), sink_(std::make_shared<Sink>(std::move(output))), writing_(context) {
    schema_.Init(LabelShapes(ToParquetSchema(fields, options.dialect), options));
    const bool deltas = options.parquet_deltas.value_or(options.dialect == Dialect::kPaimon);
    for (const Field& field : fields) {
      ColumnState& column = columns_.emplace_back(field.type);
      size_t leaf = leaves_.size();
      for (CollectLeaves(field, leaves_); leaf < leaves_.size(); ++leaf) {
        column.leaves.emplace_back(*schema_.Column(static_cast<int>(leaf)), leaves_[leaf].type, deltas,
                                   PageCompressor(codec, options.zstd_level, context), context);
      }
    }
    leaf_bytes_.resize(leaves_.size());
    footer_ = parquet::FileMetaDataBuilder::Make(
        &schema_, parquet::WriterProperties::Builder().compression(codec)->created_by("limno version 1")->build());
    page_index_ = parquet::PageIndexBuilder::Make(&schema_);
    PARQUET_THROW_NOT_OK(sink_->Write("PAR1", 4));
  }

  Status Write(const RowSource& source, RowRange range) override {
    const int64_t row_bytes = source.row_bytes();
    // A reader also holds a slot for each null, and the leaves of a sparse variant have little else.
    const int64_t most_rows =
        std::clamp(kPageSetBytes / std::max<int64_t>(std::ssize(leaves_), 1), kPageRows / 8, kPageRows);
    const int64_t page_rows = std::clamp<int64_t>(kPageSetBytes / row_bytes, 1, most_rows);
    while (range.size() > 0) {
      const int64_t room = std::min((options_.block_bytes - group_bytes_) / row_bytes, kRowGroupRows - group_rows_);
      const int64_t rows =
          std::min(range.size(), ((room / page_rows) + static_cast<int64_t>(room < page_rows)) * page_rows);
      LIMNO_TRY(Encode(source, {range.begin, range.begin + rows}, page_rows));
      range.begin += rows;
      group_rows_ += rows;
      group_bytes_ += rows * row_bytes;
      if (room - rows < page_rows) LIMNO_TRY(EndRowGroup());
    }
    return {};
  }

  int64_t bytes() const override {
    return std::transform_reduce(columns_.begin(), columns_.end(), int64_t{0}, std::plus{},
                                 [](const ColumnState& column) { return column.bytes; });
  }

  Result<WrittenFile> Finish() override {
    if (group_rows_ > 0) LIMNO_TRY(EndRowGroup());
    LIMNO_TRY(AwaitWrite());
    page_index_->Finish();
    const parquet::PageIndexBuilder::WriteResult indexes = page_index_->WriteTo(sink_.get());
    footer_->SetIndexLocations(parquet::IndexKind::kColumnIndex, indexes.column_index_locations);
    footer_->SetIndexLocations(parquet::IndexKind::kOffsetIndex, indexes.offset_index_locations);
    const auto metadata = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, value] : options_.metadata) metadata->Append(key, value);
    parquet::WriteFileMetaData(*footer_->Finish(metadata->size() > 0 ? metadata : nullptr), sink_.get());
    LIMNO_TRY(sink_->Close());
    WrittenFile written{.bytes = *sink_->Tell(), .block_offsets = group_offsets_};
    if (options_.dialect == Dialect::kIceberg) written.leaves = StatsOfLeaves();
    for (const ColumnState& column : columns_) {
      written.stats.push_back(IsNested(column.type) ? ColumnStats{} : column.leaves[0].file_stats().stats());
      written.stats.back().null_count = column.nulls;
    }
    return written;
  }

 private:
  struct ColumnState {
    DataType type;
    std::vector<LeafEncoder> leaves;
    int64_t nulls = 0;
    int64_t bytes = 0;
  };

  std::map<int32_t, LeafStats> StatsOfLeaves() const {
    std::map<int32_t, LeafStats> all;
    for (int next = 0; const ColumnState& column : columns_) {
      for (const LeafEncoder& encoder : column.leaves) {
        const int leaf = next++;
        if (leaves_[leaf].id < 0 || schema_.Column(leaf)->max_repetition_level() > 0) continue;
        ColumnStats values = encoder.file_stats().CountingNans(leaves_[leaf].type);
        values.null_count = encoder.file_nulls();
        all[leaves_[leaf].id] = {std::move(values), leaf_bytes_[leaf]};
      }
    }
    return all;
  }

  Status Encode(const RowSource& source, RowRange range, int64_t page_rows) {
    // Costly columns start first, so that no thread is left with one at the end.
    std::vector<size_t> order(columns_.size());
    std::ranges::iota(order, 0);
    std::ranges::sort(order, std::greater{}, [&](size_t i) {
      return std::pair(IsVariableWidth(columns_[i].type) || IsNested(columns_[i].type), columns_[i].bytes);
    });
    const auto encode = [&](size_t turn) -> Status {
      ColumnState& column = columns_[order[turn]];
      for (int64_t begin = range.begin; begin < range.end; begin += page_rows) {
        const Column values = LIMNO_TRY(source.Fetch(order[turn], {begin, std::min(begin + page_rows, range.end)}));
        column.nulls += values->GetNullCount();
        auto encoder = column.leaves.begin();
        const auto add_page = [&](const ShreddedLeaf& leaf) -> Status {
          column.bytes += LIMNO_TRY(encoder++->AddPage(leaf, group_rows_ + begin - range.begin));
          return {};
        };
        LIMNO_TRY(Shred(values, column.type, std::cref(add_page), context_));
      }
      return {};
    };
    return ParallelFor(context_, columns_.size(), encode, range.size() < 1024 ? 1 : 0);
  }

  // The row group is written out while the next one is encoded.
  Status EndRowGroup() {
    auto chunks = std::make_shared<std::vector<EncodedChunk>>();
    for (ColumnState& column : columns_) {
      for (LeafEncoder& leaf : column.leaves) chunks->push_back(LIMNO_TRY(leaf.FinishChunk()));
    }
    LIMNO_TRY(AwaitWrite());
    writing_.Spawn([this, chunks, rows = std::exchange(group_rows_, 0)] {
      written_ = Catching(ErrorKind::kIo, [&] { return WriteRowGroup(*chunks, rows); });
    });
    group_bytes_ = 0;
    return context_.threads() == 1 ? AwaitWrite() : Status{};
  }

  Status AwaitWrite() {
    writing_.Wait();
    return written_;
  }

  Status WriteRowGroup(const std::vector<EncodedChunk>& chunks, int64_t rows) {
    parquet::RowGroupMetaDataBuilder* group = footer_->AppendRowGroup();
    page_index_->AppendRowGroup();
    group_offsets_.push_back(*sink_->Tell());
    int64_t uncompressed = 0;
    for (int leaf = 0; leaf < std::ssize(chunks); ++leaf) {
      uncompressed += LIMNO_TRY(WriteChunk(chunks[leaf], leaf, *group->NextColumnChunk()));
    }
    group->set_num_rows(rows);
    group->Finish(uncompressed);
    return {};
  }

  // Returns its size before compression.
  Result<int64_t> WriteChunk(const EncodedChunk& chunk, int leaf, parquet::ColumnChunkMetaDataBuilder& metadata) {
    parquet::ColumnIndexBuilder* bounds = page_index_->GetColumnIndexBuilder(leaf);
    parquet::OffsetIndexBuilder* offsets = page_index_->GetOffsetIndexBuilder(leaf);
    std::map<parquet::Encoding::type, int32_t> dictionary_encodings;
    std::map<parquet::Encoding::type, int32_t> data_encodings;
    const int64_t begin = *sink_->Tell();
    int64_t data_begin = begin;
    int64_t uncompressed = 0;
    int64_t slots = 0;
    for (const EncodedPage& page : chunk.pages) {
      const int64_t start = *sink_->Tell();
      const std::string header = EncodePageHeader(page.header);
      LIMNO_TRY(sink_->Write(header));
      LIMNO_TRY(sink_->Write(page.stored->data(), page.stored->size()));
      uncompressed += std::ssize(header) + page.header.size;
      const bool is_data = page.header.type == PageHeader::kData;
      ++(is_data ? data_encodings : dictionary_encodings)[static_cast<parquet::Encoding::type>(page.header.encoding)];
      if (!is_data) {
        data_begin = *sink_->Tell();
        continue;
      }
      slots += page.header.slots;
      bounds->AddPage(page.stats, {});
      offsets->AddPage(start, static_cast<int32_t>(*sink_->Tell() - start), page.first_row);
    }
    leaf_bytes_[leaf] += *sink_->Tell() - begin;
    bounds->Finish();
    offsets->Finish(0);
    const bool has_dictionary = data_begin != begin;
    metadata.SetStatistics(chunk.stats);
    if (chunk.string_bytes > 0) metadata.SetSizeStatistics({.unencoded_byte_array_data_bytes = chunk.string_bytes});
    metadata.Finish(slots, has_dictionary ? begin : 0, -1, data_begin, *sink_->Tell() - begin, uncompressed,
                    has_dictionary, has_dictionary && chunk.dictionary_ended, dictionary_encodings, data_encodings);
    return uncompressed;
  }

  Context context_;
  FileOptions options_;
  std::shared_ptr<Sink> sink_;
  parquet::SchemaDescriptor schema_;
  std::vector<ColumnState> columns_;
  Schema leaves_;
  std::vector<int64_t> leaf_bytes_;
  std::vector<int64_t> group_offsets_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::unique_ptr<parquet::PageIndexBuilder> page_index_;
  int64_t group_rows_ = 0;
  int64_t group_bytes_ = 0;
  Status written_;
  TaskGroup writing_;  // Last, so that its task ends before the rest is destroyed.
};

}  // namespace

Status CheckParquetWritable(Fields fields, const FileOptions& options) {
  LIMNO_TRY(ParquetCodec(options.codec));
  ToParquetSchema(fields, options.dialect);
  return {};
}

Result<std::unique_ptr<FileWriter>> NewParquetWriter(std::unique_ptr<OutputFile> output, Fields fields,
                                                     const FileOptions& options, const Context& context) {
  const arrow::Compression::type codec = LIMNO_TRY(ParquetCodec(options.codec));
  FileWriterMaker make = [output = std::move(output), codec, options, context](Schema stored) mutable {
    if (options.dialect == Dialect::kPaimon) OrderVariantParts(stored);
    return std::make_unique<Writer>(std::move(output), stored, codec, options, context);
  };
  if (!options.shredding) return make({fields.begin(), fields.end()});
  if (options.shredding->shapes) return make(LIMNO_TRY(StoredFieldsOf(fields, *options.shredding, {}, context)));
  return NewSamplingWriter(fields, *options.shredding, options.block_bytes, std::move(make), context);
}

}  // namespace limno
