#pragma once

#include <string>
#include <vector>

#include <parquet/statistics.h>

#include "file/parquet/compressor.h"
#include "file/parquet/dictionary.h"
#include "file/parquet/page_body.h"
#include "file/parquet/page_header.h"
#include "file/parquet/shred.h"

namespace limno {

struct EncodedPage {
  PageHeader header;
  std::shared_ptr<arrow::Buffer> stored;
  parquet::EncodedStatistics stats;
  int64_t first_row = 0;
};

/// One column of one row group, ready to be written out.
struct EncodedChunk {
  /// The dictionary page, if there is one, comes first.
  std::vector<EncodedPage> pages;
  /// Whether later pages do without the dictionary.
  bool dictionary_ended = false;
  parquet::EncodedStatistics stats;
  /// Of the strings themselves, if it holds any.
  int64_t string_bytes = 0;
};

/// Encodes the pages of one leaf column, choosing from the data: a dictionary, deltas or plain values.
class LeafEncoder {
 public:
  LeafEncoder(const parquet::ColumnDescriptor& column, DataType type, bool deltas, PageCompressor compressor,
              Context context);

  /// `first_row` counts from the row group's start. Returns the size of the compressed page.
  Result<int64_t> AddPage(const ShreddedLeaf& leaf, int64_t first_row);
  Result<EncodedChunk> FinishChunk();

  /// Of the values in all finished chunks, nulls left out.
  const StatsCollector& file_stats() const { return file_stats_; }
  /// The slots without a value in all finished chunks.
  int64_t file_nulls() const { return file_nulls_; }

 private:
  Result<EncodedPage> Seal(PageHeader header, std::string_view body);
  Result<parquet::Encoding::type> AppendValues(const arrow::ArrayData& values, PageBody& body);
  Result<parquet::EncodedStatistics> EncodeStats(const StatsCollector& values, int64_t nulls, bool all_null) const;

  const parquet::ColumnDescriptor& column_;
  DataType type_;
  bool deltas_;
  PageCompressor compressor_;
  Context context_;
  EncodedChunk chunk_;
  Dictionary dictionary_;
  int64_t chunk_nulls_ = 0;
  int64_t file_nulls_ = 0;
  StatsCollector chunk_stats_;
  StatsCollector file_stats_;
};

}  // namespace limno
