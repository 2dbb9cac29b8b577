#include "file/parquet/page_source.h"

#include <algorithm>
#include <cstring>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include "base/memory.h"
#include "base/try.h"

namespace limno {

// Lends out parts of one reused window, so that a page is still in the cache when it is decompressed.
class PageSource::ChunkStream final : public arrow::io::InputStream {
 public:
  ChunkStream(InputFile& file, int64_t begin, int64_t end, arrow::MemoryPool* pool)
      : file_(file), position_(begin), end_(end), window_(parquet::AllocateBuffer(pool)) {}

  // Arrow passes over a page by reading it and dropping the result.
  void SkipNextRead() { skipping_ = true; }

  arrow::Result<std::string_view> Peek(int64_t length) override {
    length = std::min(length, end_ - position_);
    ARROW_RETURN_NOT_OK(Fill(length));
    return std::string_view(window_->data_as<char>() + (position_ - window_begin_), length);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override {
    if (std::exchange(skipping_, false) || length < 0) {
      position_ += std::clamp<int64_t>(length, 0, end_ - position_);
      return std::make_shared<arrow::Buffer>("");
    }
    ARROW_ASSIGN_OR_RAISE(const std::string_view bytes, Peek(length));
    position_ += std::ssize(bytes);
    return std::make_shared<arrow::Buffer>(bytes);
  }

  arrow::Result<int64_t> Read(int64_t length, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::Buffer> bytes, Read(length));
    std::memcpy(out, bytes->data(), bytes->size());
    return bytes->size();
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  // Arrow peeks at this much for each page header.
  static constexpr int64_t kHeaderBytes = 16 << 10;

  arrow::Status Fill(int64_t length) {
    const int64_t kept = std::max<int64_t>(window_end_ - position_, 0);
    if (kept >= length && window_end_ > 0) return arrow::Status::OK();
    if (kept > 0) std::memmove(window_->mutable_data(), window_->data() + (position_ - window_begin_), kept);
    const int64_t size = std::min(length + kHeaderBytes, end_ - position_);
    if (size > window_->size()) ARROW_RETURN_NOT_OK(window_->Resize(size + (size / 8)));
    window_begin_ = position_;
    window_end_ = position_ + size;
    const Status read = file_.ReadAt(position_ + kept, size - kept, window_->mutable_data() + kept);
    return read.ok() ? arrow::Status::OK() : ToArrowStatus(read.error());
  }

  InputFile& file_;
  int64_t position_;
  int64_t end_;
  std::shared_ptr<arrow::ResizableBuffer> window_;
  int64_t window_begin_ = 0;
  int64_t window_end_ = 0;
  bool skipping_ = false;
};

PageSource::PageSource(InputFile& file, const parquet::ColumnChunkMetaData& chunk,
                       const parquet::ColumnDescriptor& column, const Context& context) {
  int64_t begin = chunk.data_page_offset();
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0) {
    begin = std::min(begin, chunk.dictionary_page_offset());
  }
  const int64_t size = chunk.total_compressed_size();
  if (begin < 0 || size < 0 || size > file.size() - begin) {
    throw parquet::ParquetException("column ", column.name(), " lies outside the file");
  }
  stream_ = std::make_shared<ChunkStream>(file, begin, begin + size, ArrowPool(context));
  parquet::ReaderProperties properties(ArrowPool(context));
  properties.set_page_checksum_verification(true);
  reader_ = parquet::PageReader::Open(stream_, chunk.num_values(), chunk.compression(), properties, column);
  reader_->set_data_page_filter([this, slots = chunk.num_values()](const parquet::DataPageStats& page) {
    end_slot_ += page.num_values;
    if (end_slot_ > slots) throw parquet::ParquetException("a page has more values than its column");
    if (end_slot_ > wanted_slot_) return false;
    stream_->SkipNextRead();
    return true;
  });
}

PageSource::~PageSource() = default;

std::shared_ptr<parquet::Page> PageSource::Next(int64_t slot) {
  wanted_slot_ = slot;
  return reader_->NextPage();
}

}  // namespace limno
