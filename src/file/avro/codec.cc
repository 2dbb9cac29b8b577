#include "file/avro/codec.h"

#include <algorithm>
#include <array>
#include <optional>

#include <arrow/util/compression.h>
#include <libdeflate.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace limno::avro {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr std::array<std::string_view, 5> kNames{"null", "deflate", "snappy", "zstandard", "bzip2"};

Error Damaged(std::string_view cause) { return Corrupt("a compressed Avro block is damaged: {}", cause); }

template <typename T>
T Undamaged(arrow::Result<T> result) {
  if (!result.ok()) throw Damaged(result.status().message());
  return *std::move(result);
}

// Nothing records the size of a block, so `attempt(out, room)` gets more room until it returns the bytes that it wrote.
template <typename Attempt>
Padded UntilItFits(Scratch& scratch, Bytes stored, Attempt attempt) {
  const int64_t guess = std::max(scratch.capacity(), (std::ssize(stored) * 8) + 4096);
  for (int64_t room = std::min(guess, kMaxBlockBytes);; room = std::min(room * 4, kMaxBlockBytes)) {
    uint8_t* out = scratch.Reserve(room);
    if (const std::optional<size_t> size = attempt(out, room)) return {out, *size};
    if (room == kMaxBlockBytes) throw Unsupported("an Avro block holds more than 1 GiB");
  }
}

class NullCodec final : public Codec {
 public:
  Bytes Compress(Bytes block) override { return block; }
  Padded Decompress(Padded stored) override { return stored; }
};

class ZstandardCodec final : public Codec {
 public:
  explicit ZstandardCodec(int level) : level_(level) {}

  Bytes Compress(Bytes block) override {
    if (!compressor_) {
      compressor_.reset(ZSTD_createCCtx());
      if (!compressor_) throw std::bad_alloc();
      ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, level_);
      ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
    }
    const size_t room = ZSTD_compressBound(block.size());
    uint8_t* out = scratch_.Reserve(room);
    const size_t size = ZSTD_compress2(compressor_.get(), out, room, block.data(), block.size());
    if (ZSTD_isError(size)) throw Fail(ErrorKind::kIo, "zstd failed: {}", ZSTD_getErrorName(size));
    return {out, size};
  }

  Padded Decompress(Padded stored) override {
    if (!decompressor_) decompressor_.reset(ZSTD_createDCtx());
    if (!decompressor_) throw std::bad_alloc();
    return UntilItFits(scratch_, stored, [&](uint8_t* out, int64_t room) -> std::optional<size_t> {
      const size_t size = ZSTD_decompressDCtx(decompressor_.get(), out, room, stored.data(), stored.size());
      if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
      if (ZSTD_isError(size)) throw Damaged(ZSTD_getErrorName(size));
      return size;
    });
  }

 private:
  int level_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_{nullptr, ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor_{nullptr, ZSTD_freeDCtx};
  Scratch scratch_;
};

// A block is followed by the big-endian CRC-32 of what it holds.
class SnappyCodec final : public Codec {
 public:
  Bytes Compress(Bytes block) override {
    const int64_t room = snappy_->MaxCompressedLen(std::ssize(block), block.data());
    uint8_t* out = scratch_.Reserve(room + kChecksumBytes);
    const size_t size = OrThrow(snappy_->Compress(std::ssize(block), block.data(), room, out));
    const uint32_t checksum = Checksum(block);
    std::memcpy(out + size, &checksum, kChecksumBytes);
    return {out, size + kChecksumBytes};
  }

  Padded Decompress(Padded stored) override {
    if (stored.size() <= kChecksumBytes) throw Damaged("it is too short");
    const int64_t size = std::ssize(stored) - kChecksumBytes;
    const int64_t room = std::min(size * kMaxRatio, kMaxBlockBytes);
    uint8_t* out = scratch_.Reserve(room);
    const Padded block(out, Undamaged(snappy_->Decompress(size, stored.data(), room, out)));
    const uint32_t checksum = Checksum(block);
    if (std::memcmp(&checksum, stored.data() + size, kChecksumBytes) != 0) throw Damaged("its checksum is wrong");
    return block;
  }

 private:
  static constexpr int kChecksumBytes = 4;
  // Three bytes stand for at most 64.
  static constexpr int kMaxRatio = 22;

  static uint32_t Checksum(Bytes block) { return std::byteswap<uint32_t>(crc32_z(0, block.data(), block.size())); }

  std::unique_ptr<arrow::util::Codec> snappy_ = OrThrow(arrow::util::Codec::Create(arrow::Compression::SNAPPY));
  Scratch scratch_;
};

class DeflateCodec final : public Codec {
 public:
  Bytes Compress(Bytes block) override {
    if (!compressor_) compressor_.reset(libdeflate_alloc_compressor(kLevel));
    if (!compressor_) throw std::bad_alloc();
    const size_t room = libdeflate_deflate_compress_bound(compressor_.get(), block.size());
    uint8_t* out = scratch_.Reserve(room);
    return {out, libdeflate_deflate_compress(compressor_.get(), block.data(), block.size(), out, room)};
  }

  Padded Decompress(Padded stored) override {
    if (!decompressor_) decompressor_.reset(libdeflate_alloc_decompressor());
    if (!decompressor_) throw std::bad_alloc();
    return UntilItFits(scratch_, stored, [&](uint8_t* out, int64_t room) -> std::optional<size_t> {
      size_t size = 0;
      const libdeflate_result result =
          libdeflate_deflate_decompress(decompressor_.get(), stored.data(), stored.size(), out, room, &size);
      if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
      if (result != LIBDEFLATE_SUCCESS) throw Damaged("it is not a whole deflate stream");
      return size;
    });
  }

 private:
  static constexpr int kLevel = 6;

  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{nullptr,
                                                                                            libdeflate_free_compressor};
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor_{
      nullptr, libdeflate_free_decompressor};
  Scratch scratch_;
};

class Bzip2Codec final : public Codec {
 public:
  Bytes Compress(Bytes block) override {
    // Nothing grows by this much.
    const int64_t room = std::ssize(block) + (std::ssize(block) / 8) + 1024;
    uint8_t* out = scratch_.Reserve(room);
    const auto stream = OrThrow(codec_->MakeCompressor());
    const auto body = OrThrow(stream->Compress(std::ssize(block), block.data(), room, out));
    const auto rest = OrThrow(stream->End(room - body.bytes_written, out + body.bytes_written));
    if (body.bytes_read != std::ssize(block) || rest.should_retry) {
      throw Fail(ErrorKind::kIo, "{} did not compress a whole block", codec_->name());
    }
    return {out, static_cast<size_t>(body.bytes_written + rest.bytes_written)};
  }

  Padded Decompress(Padded stored) override {
    return UntilItFits(scratch_, stored, [&](uint8_t* out, int64_t room) -> std::optional<size_t> {
      const auto stream = OrThrow(codec_->MakeDecompressor());
      const auto done = Undamaged(stream->Decompress(std::ssize(stored), stored.data(), room, out));
      if (stream->IsFinished()) return done.bytes_written;
      if (done.bytes_written < room) throw Damaged("it ends early");
      return std::nullopt;
    });
  }

 private:
  std::unique_ptr<arrow::util::Codec> codec_ = OrThrow(arrow::util::Codec::Create(arrow::Compression::BZ2));
  Scratch scratch_;
};

}  // namespace

Result<CodecKind> ParseCodec(std::string_view name) {
  if (name == "zstd") return CodecKind::kZstandard;
  if (name == "none" || name == "uncompressed") return CodecKind::kNull;
  const auto* found = std::ranges::find(kNames, name);
  if (found != kNames.end()) return static_cast<CodecKind>(found - kNames.begin());
  return Unsupported("the Avro codec \"{}\" is not supported; zstd, snappy, deflate, bzip2 and none are", name);
}

std::string_view CodecName(CodecKind kind) { return kNames[static_cast<size_t>(kind)]; }

std::unique_ptr<Codec> NewCodec(CodecKind kind, int zstd_level) {
  switch (kind) {
    case CodecKind::kNull:
      return std::make_unique<NullCodec>();
    case CodecKind::kZstandard:
      return std::make_unique<ZstandardCodec>(zstd_level);
    case CodecKind::kSnappy:
      return std::make_unique<SnappyCodec>();
    case CodecKind::kBzip2:
      return std::make_unique<Bzip2Codec>();
    case CodecKind::kDeflate:
      return std::make_unique<DeflateCodec>();
  }
  std::unreachable();
}

}  // namespace limno::avro
