#pragma once

#include <memory>
#include <string_view>

#include <arrow/util/type_fwd.h>

#include "file/file_format.h"

namespace limno {

/// The codec that `FileOptions::codec` means in a Parquet file.
Result<arrow::Compression::type> ParquetCodec(std::string_view name);

/// Compresses the pages of one column.
///
/// Many columns have no repeats for zstd to find, or nothing to gain at all. So now and then a page is compressed in
/// each of three ways, and the pages after it get the cheapest way that does about as well as the best.
class PageCompressor {
 public:
  PageCompressor(arrow::Compression::type codec, int zstd_level, const Context& context);
  PageCompressor(PageCompressor&&) noexcept;
  ~PageCompressor();

  /// Only `typical` pages are like those before and after them.
  Result<std::shared_ptr<arrow::Buffer>> Compress(std::string_view page, bool typical);

 private:
  enum class Effort { kStore, kEntropy, kFull };

  Result<std::shared_ptr<arrow::Buffer>> CompressZstd(std::string_view page, Effort effort) const;

  arrow::Compression::type codec_;
  int zstd_level_;
  arrow::MemoryPool* pool_;
  std::unique_ptr<arrow::util::Codec> other_codec_;
  Effort effort_ = Effort::kFull;
  int64_t pages_ = 0;
};

}  // namespace limno
