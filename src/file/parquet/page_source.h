#pragma once

#include <memory>
#include <span>
#include <string>

#include <arrow/util/type_fwd.h>
#include <parquet/type_fwd.h>

#include "file/parquet/page_header.h"
#include "limno/context.h"

namespace arrow {
class ResizableBuffer;
}

namespace parquet {
class ColumnChunkMetaData;
}

namespace limno {

struct StoredPage {
  PageHeader header;
  /// Decompressed.
  std::span<const uint8_t> body;
  /// If not, the body is only the start of a page of plain values.
  bool whole = true;
};

/// The pages of one column chunk. Pages that are passed over are neither read nor decompressed, and the others must
/// match their checksums. A slot is a value or a null: in a column that is not repeated, a row. Throws on damage.
class PageSource {
 public:
  PageSource(InputFile& file, const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
             const Context& context);
  PageSource(const PageSource&) = delete;
  ~PageSource();

  /// The dictionary page if it comes first, or else the data page that holds `slot`. It is valid until the next call.
  /// If the `next` slot of interest lies on a later page, it may stop decompressing soon after `slot`.
  StoredPage Next(int64_t slot, int64_t next);
  /// Goes back to the start of the last data page.
  void Rewind();

  /// The slot after the last data page returned.
  int64_t end_slot() const { return end_slot_; }

 private:
  PageHeader NextHeader();
  void Consume(int64_t length);
  std::string_view TakeStored(int64_t length);
  std::span<const uint8_t> Decompress(const PageHeader& header, std::string_view stored, int64_t enough);

  InputFile& file_;
  arrow::Compression::type codec_;
  int64_t slots_;
  int64_t position_;
  int64_t end_;
  int64_t chunk_bytes_;
  int64_t end_slot_ = 0;
  int64_t page_position_ = 0;
  int64_t page_slot_ = 0;
  /// The bytes from `position_` on that have been read.
  std::string_view ahead_;
  std::string window_;
  std::unique_ptr<arrow::ResizableBuffer> body_;
  std::unique_ptr<arrow::util::Codec> other_codec_;
};

}  // namespace limno
