#include "file/parquet/page_source.h"

#include <algorithm>

#include <arrow/buffer.h>
#include <arrow/util/compression.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/try.h"

namespace limno {
namespace {

// Enough for most page headers; and for a whole chunk, below which one read is cheaper than several.
constexpr int64_t kHeaderBytes = 512;
constexpr int64_t kSmallChunkBytes = 16 << 10;
constexpr int64_t kMaxHeaderBytes = 16 << 20;

void Require(bool holds, const char* otherwise) {
  if (!holds) throw parquet::ParquetException(otherwise);
}

void ReadOrThrow(InputFile& file, int64_t offset, int64_t length, char* out) {
  const Status read = length == 0 ? Status{} : file.ReadAt(offset, length, out);
  if (!read.ok()) throw parquet::ParquetStatusException(ToArrowStatus(read.error()));
}

// zstd decodes a block at a time, and stops once the output is full. Returns the bytes written, or an error code.
size_t DecompressStart(ZSTD_DCtx* state, std::string_view stored, ZSTD_outBuffer out) {
  ZSTD_inBuffer in{stored.data(), stored.size(), 0};
  ZSTD_DCtx_reset(state, ZSTD_reset_session_only);
  while (out.pos < out.size && in.pos < in.size) {
    if (const size_t code = ZSTD_decompressStream(state, &out, &in); ZSTD_isError(code) != 0) return code;
  }
  return out.pos;
}

// About how much of a page holds its values up to a slot.
int64_t BytesUpTo(const PageHeader& header, int64_t slot) {
  const int64_t levels = (header.slots / 2) + 64;
  const int64_t estimate = (header.size * (slot + 1) / header.slots) + levels + (header.size / 64);
  const bool saves = header.type == PageHeader::kData && header.encoding == parquet::Encoding::PLAIN &&
                     estimate / ZSTD_BLOCKSIZE_MAX < (header.size - 1) / ZSTD_BLOCKSIZE_MAX;
  return saves ? estimate : header.size;
}

}  // namespace

PageSource::PageSource(InputFile& file, const parquet::ColumnChunkMetaData& chunk,
                       const parquet::ColumnDescriptor& column, const Context& context)
    : file_(file),
      codec_(chunk.compression()),
      slots_(chunk.num_values()),
      position_(chunk.data_page_offset()),
      chunk_bytes_(chunk.total_uncompressed_size()) {
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0) {
    position_ = std::min(position_, chunk.dictionary_page_offset());
  }
  const int64_t size = chunk.total_compressed_size();
  if (position_ < 0 || size < 0 || size > file.size() - position_) {
    throw parquet::ParquetException("column ", column.name(), " lies outside the file");
  }
  end_ = position_ + size;
  PARQUET_ASSIGN_OR_THROW(body_, arrow::AllocateResizableBuffer(0, ArrowPool(context)));
}

PageSource::~PageSource() = default;

void PageSource::Consume(int64_t length) {
  position_ += length;
  ahead_.remove_prefix(std::min<size_t>(length, ahead_.size()));
}

PageHeader PageSource::NextHeader() {
  while (true) {
    std::string_view rest = ahead_;
    if (const std::optional<PageHeader> header = ParsePageHeader(rest)) {
      Consume(rest.data() - ahead_.data());
      return *header;
    }
    const int64_t left = end_ - position_;
    Require(std::ssize(ahead_) < std::min(left, kMaxHeaderBytes), "a column has fewer values than its row group");
    window_.resize(left <= kSmallChunkBytes ? left : std::min(left, std::max(kHeaderBytes, 8 * std::ssize(ahead_))));
    ReadOrThrow(file_, position_, std::ssize(window_), window_.data());
    ahead_ = window_;
  }
}

std::string_view PageSource::TakeStored(int64_t length) {
  if (std::ssize(ahead_) >= length) {
    const std::string_view stored = ahead_.substr(0, length);
    Consume(length);
    return stored;
  }
  // One for each thread rather than each column, so that it stays in the cache. The next header comes in the same read.
  thread_local std::string stored;
  const int64_t size = std::min(length + kHeaderBytes, end_ - position_);
  if (std::ssize(stored) < size || std::ssize(stored) > (8 << 20) + (2 * size))
    stored = std::string(size + (size / 8), 0);
  ReadOrThrow(file_, position_, size, stored.data());
  position_ += length;
  ahead_ = window_.assign(stored, length, size - length);
  return std::string_view(stored).substr(0, length);
}

std::span<const uint8_t> PageSource::Decompress(const PageHeader& header, std::string_view stored, int64_t enough) {
  const bool compressed = header.compressed && codec_ != arrow::Compression::UNCOMPRESSED;
  const int64_t as_is = compressed ? int64_t{header.definition_bytes} + header.repetition_bytes : std::ssize(stored);
  Require(as_is >= 0 && as_is <= std::ssize(stored) && as_is <= header.size, "a page is shorter than its levels");
  if (header.size > body_->size()) {
    PARQUET_THROW_NOT_OK(body_->Resize(0));
    PARQUET_THROW_NOT_OK(body_->Resize(int64_t{header.size} + (header.size / 8)));
  }
  uint8_t* out = std::copy_n(stored.data(), as_is, body_->mutable_data());
  stored.remove_prefix(as_is);
  const int64_t wanted = enough - as_is;
  int64_t got = 0;
  if (compressed && wanted > 0 && codec_ == arrow::Compression::ZSTD) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!state) throw std::bad_alloc();
    got = static_cast<int64_t>(enough < header.size
                                   ? DecompressStart(state.get(), stored, {out, static_cast<size_t>(wanted), 0})
                                   : ZSTD_decompressDCtx(state.get(), out, wanted, stored.data(), stored.size()));
  } else if (compressed && wanted > 0) {
    if (!other_codec_) other_codec_ = parquet::GetCodec(codec_);
    const auto* bytes = reinterpret_cast<const uint8_t*>(stored.data());
    PARQUET_ASSIGN_OR_THROW(got, other_codec_->Decompress(std::ssize(stored), bytes, wanted, out));
  }
  Require(got == wanted, "a page does not decompress to its size");
  return {body_->data(), static_cast<size_t>(enough)};
}

void PageSource::Rewind() {
  position_ = page_position_;
  end_slot_ = page_slot_;
  ahead_ = {};
}

StoredPage PageSource::Next(int64_t slot, int64_t next) {
  while (true) {
    page_position_ = position_;
    page_slot_ = end_slot_;
    const PageHeader header = NextHeader();
    const bool is_data = header.type == PageHeader::kData || header.type == PageHeader::kDataV2;
    const bool known = is_data || header.type == PageHeader::kDictionary;
    Require(header.stored_size >= 0 && header.stored_size <= end_ - position_ && header.size >= 0 &&
                header.size <= chunk_bytes_ && (header.slots >= 0 || !known),
            "a page header is damaged");
    if (is_data) end_slot_ += header.slots;
    Require(end_slot_ <= slots_, "a page has more values than its column");
    if (!known || (is_data && end_slot_ <= slot)) {
      Consume(header.stored_size);
      continue;
    }
    const std::string_view stored = TakeStored(header.stored_size);
    Require(!header.checksum || *header.checksum == PageChecksum(stored), "a page fails its checksum");
    const bool lone = is_data && next >= end_slot_ && slot >= page_slot_ && codec_ == arrow::Compression::ZSTD;
    const int64_t enough = lone ? BytesUpTo(header, slot - page_slot_) : header.size;
    return {header, Decompress(header, stored, enough), enough == header.size};
  }
}

}  // namespace limno
