#pragma once

#include <memory>

#include <parquet/type_fwd.h>

#include "limno/context.h"

namespace parquet {
class ColumnChunkMetaData;
class Page;
class PageReader;
}  // namespace parquet

namespace limno {

/// The decompressed pages of one column chunk. Pages that are passed over are neither read nor decompressed.
/// A slot is a value or a null: in a column that is not repeated, a row.
class PageSource {
 public:
  PageSource(InputFile& file, const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
             const Context& context);
  PageSource(const PageSource&) = delete;
  ~PageSource();

  /// The dictionary page if it comes first, or else the data page that holds `slot`; null past the chunk's end.
  /// It is valid until the next call.
  std::shared_ptr<parquet::Page> Next(int64_t slot);

  /// The slot after the last data page returned.
  int64_t end_slot() const { return end_slot_; }

 private:
  class ChunkStream;

  std::shared_ptr<ChunkStream> stream_;
  std::unique_ptr<parquet::PageReader> reader_;
  int64_t wanted_slot_ = 0;
  int64_t end_slot_ = 0;
};

}  // namespace limno
