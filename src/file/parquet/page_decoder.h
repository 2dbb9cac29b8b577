#pragma once

#include <memory>
#include <vector>

#include <parquet/type_fwd.h>
#include <parquet/types.h>

#include "file/parquet/page_source.h"
#include "model/row_selection.h"

namespace parquet {
class Decoder;
}  // namespace parquet

namespace limno {

/// One data page with an entry for each slot, nulls included, so that any slot can be picked out directly.
struct DecodedPage {
  RowRange slots;
  /// Null where every slot has a value.
  const int16_t* definitions = nullptr;
  /// Null in a column that is not repeated.
  const int16_t* repetitions = nullptr;
  /// Unaligned values of the column's width, or `parquet::ByteArray`s. Nulls are zeros.
  const uint8_t* values = nullptr;
  /// If set, slot `i` has the value at `indices[i]`.
  const int32_t* indices = nullptr;
  /// Memory can be read from the start of any `ByteArray` up to here. May be null.
  const uint8_t* readable_end = nullptr;
};

/// Decodes the pages of one column chunk, copying no values that lie in a page as they are. Throws on damage.
class PageDecoder {
 public:
  PageDecoder(InputFile& file, const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
              const Context& context);
  ~PageDecoder();

  /// The page that holds `slot`, which is not before the last one asked for. Valid until the next call.
  /// `next` is the slot that will be asked for next, if that is known. The page may end before it.
  const DecodedPage& PageOf(int64_t slot, int64_t next = 0) {
    while (slot >= page_.slots.end) Load(slot, next);
    return page_;
  }

  /// The bytes of one entry of `DecodedPage::values`.
  static size_t ValueWidth(const parquet::ColumnDescriptor& column);

 private:
  void Load(int64_t slot, int64_t next);
  int CutToValues(std::span<const uint8_t> body, int count);
  void LoadDictionary(const StoredPage& page);
  int DecodeLevels(const PageHeader& page, std::span<const uint8_t>& body);
  const uint8_t* DecodeValues(parquet::Encoding::type encoding, std::span<const uint8_t> body, int count,
                              std::vector<uint8_t>& storage);
  void DecodeIndices(std::span<const uint8_t> body, int count);
  void SpreadOverNulls(int count);

  const parquet::ColumnDescriptor& column_;
  Context context_;
  size_t width_;
  PageSource source_;
  std::unique_ptr<parquet::Decoder> decoder_;
  DecodedPage page_;
  std::vector<int16_t> definitions_;
  std::vector<int16_t> repetitions_;
  std::vector<int32_t> indices_;
  std::vector<uint8_t> decoded_;
  std::vector<uint8_t> spread_;
  std::vector<uint8_t> dictionary_page_;
  /// Ends in one more value, of zeros, for nulls to point at.
  std::vector<uint8_t> dictionary_;
};

}  // namespace limno
