#include "file/parquet/compressor.h"

#include <array>

#include <arrow/buffer.h>
#include <arrow/util/compression.h>

#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_c_literalCompressionMode.
#include <zstd.h>

#include "base/memory.h"
#include "base/try.h"

namespace limno {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;
using arrow::Compression;

constexpr int64_t kPagesPerTrial = 16;
constexpr size_t kSmallestTrialBytes = 16 << 10;

// Pages wait in memory for their row group to end, so they give back much unused room.
Result<Buffer> Trimmed(const Buffer& room, int64_t size, arrow::MemoryPool* pool) {
  if (size > room->size() * 2 / 3) return arrow::SliceBuffer(room, 0, size);
  return LIMNO_TRY(room->CopySlice(0, size, pool));
}

}  // namespace

Result<Compression::type> ParquetCodec(std::string_view name) {
  // Java's reader cannot take large blocks in Hadoop's LZ4 framing, so both names mean LZ4_RAW.
  static constexpr std::array<std::pair<std::string_view, Compression::type>, 7> kCodecs{{
      {"zstd", Compression::ZSTD},
      {"snappy", Compression::SNAPPY},
      {"gzip", Compression::GZIP},
      {"lz4", Compression::LZ4},
      {"lz4_raw", Compression::LZ4},
      {"none", Compression::UNCOMPRESSED},
      {"uncompressed", Compression::UNCOMPRESSED},
  }};
  for (const auto& [spelling, codec] : kCodecs) {
    if (spelling == name) return codec;
  }
  return Unsupported("Parquet files cannot be written with the codec \"{}\"; use zstd, snappy, gzip, lz4 or none",
                     name);
}

PageCompressor::PageCompressor(Compression::type codec, int zstd_level, const Context& context)
    : codec_(codec), zstd_level_(zstd_level), pool_(ArrowPool(context)) {}

PageCompressor::PageCompressor(PageCompressor&&) noexcept = default;
PageCompressor::~PageCompressor() = default;

Result<Buffer> PageCompressor::Compress(std::string_view page, bool typical) {
  if (codec_ == Compression::UNCOMPRESSED) return LIMNO_TRY(arrow::Buffer(page).CopySlice(0, std::ssize(page), pool_));
  if (codec_ != Compression::ZSTD) {
    if (!other_codec_) other_codec_ = LIMNO_TRY(arrow::util::Codec::Create(codec_));
    const auto* bytes = reinterpret_cast<const uint8_t*>(page.data());
    const Buffer room =
        LIMNO_TRY(arrow::AllocateBuffer(other_codec_->MaxCompressedLen(std::ssize(page), bytes), pool_));
    return Trimmed(room, LIMNO_TRY(other_codec_->Compress(std::ssize(page), bytes, room->size(), room->mutable_data())),
                   pool_);
  }
  // A higher level asks for small files rather than for speed.
  if (zstd_level_ != 1 || !typical || page.size() < kSmallestTrialBytes) return CompressZstd(page, Effort::kFull);
  if (pages_++ % kPagesPerTrial != 0) return CompressZstd(page, effort_);
  Buffer full = LIMNO_TRY(CompressZstd(page, Effort::kFull));
  if (full->size() > std::ssize(page) * 0.92) {
    effort_ = Effort::kStore;
  } else {
    const bool plausible = full->size() > std::ssize(page) / 4;
    effort_ = plausible && LIMNO_TRY(CompressZstd(page, Effort::kEntropy))->size() < full->size() * 1.02
                  ? Effort::kEntropy
                  : Effort::kFull;
  }
  return full;
}

Result<Buffer> PageCompressor::CompressZstd(std::string_view page, Effort effort) const {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!state) return Fail(ErrorKind::kOutOfMemory, "out of memory");
  // The lowest level looks for almost no repeats.
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_compressionLevel,
                         effort == Effort::kFull ? zstd_level_ : ZSTD_minCLevel());
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_literalCompressionMode,
                         effort == Effort::kEntropy ? ZSTD_ps_enable : ZSTD_ps_auto);
  const Buffer room = LIMNO_TRY(arrow::AllocateBuffer(static_cast<int64_t>(ZSTD_compressBound(page.size())), pool_));
  const size_t size = ZSTD_compress2(state.get(), room->mutable_data(), room->size(), page.data(), page.size());
  if (ZSTD_isError(size) != 0) return Fail(ErrorKind::kIo, "zstd failed: {}", ZSTD_getErrorName(size));
  return Trimmed(room, static_cast<int64_t>(size), pool_);
}

}  // namespace limno
