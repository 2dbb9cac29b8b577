#pragma once

#include <memory>
#include <string_view>

#include "file/avro/binary.h"

namespace limno::avro {

enum class CodecKind { kNull, kDeflate, kSnappy, kZstandard, kBzip2 };

/// Takes Avro's names and Paimon's.
Result<CodecKind> ParseCodec(std::string_view name);
/// As a file's header spells it.
std::string_view CodecName(CodecKind kind);

/// Compresses or restores the blocks of a container. Throws. A result is valid until the next call, and no longer than
/// the input.
class Codec {
 public:
  virtual ~Codec() = default;
  virtual std::span<const uint8_t> Compress(std::span<const uint8_t> block) = 0;
  virtual Padded Decompress(Padded stored) = 0;
};

std::unique_ptr<Codec> NewCodec(CodecKind kind, int zstd_level = 1);

}  // namespace limno::avro
