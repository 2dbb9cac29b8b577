#include <algorithm>
#include <array>

#include <arrow/array/data.h>

#include "base/try.h"
#include "file/file_stats.h"
#include "file/orc/from_columns.h"
#include "file/orc/orc.h"
#include "file/orc/resources.h"
#include "file/orc/stored_schema.h"

namespace limno {
namespace {

// Rows go to the library in pieces that stay in the cache. It ends a stripe only after a piece.
constexpr int64_t kPieceRows = 4096;
constexpr int64_t kPieceBytes = 1 << 20;
// Of each stream of each column.
constexpr int64_t kFirstBufferBytes = 64 << 10;

Result<orc::CompressionKind> ParseCodec(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, orc::CompressionKind>, 6> kCodecs{{
      {"zstd", orc::CompressionKind_ZSTD},
      {"snappy", orc::CompressionKind_SNAPPY},
      {"zlib", orc::CompressionKind_ZLIB},
      {"lz4", orc::CompressionKind_LZ4},
      {"none", orc::CompressionKind_NONE},
      {"uncompressed", orc::CompressionKind_NONE},
  }};
  for (const auto& [spelling, codec] : kCodecs) {
    if (spelling == name) return codec;
  }
  return Unsupported("ORC files cannot be written with the codec \"{}\"; use zstd, snappy, zlib, lz4 or none", name);
}

class Writer final : public FileWriter {
 public:
  Writer(std::unique_ptr<OutputFile> output, Fields fields, orc::CompressionKind codec, const FileOptions& options,
         const Context& context)
      : fields_(fields.begin(), fields.end()),
        dialect_(options.dialect),
        stats_(fields_, dialect_, context),
        vector_memory_(context),
        stripe_memory_(context),
        output_(NewOrcOutput(std::move(output))),
        schema_(ToOrcSchema(fields, options)),
        vectors_(schema_->createRowBatch(kPieceRows, vector_memory_)) {
    // The library has two levels for each codec, and its faster LZ4 hardly compresses.
    const bool thorough =
        codec == orc::CompressionKind_LZ4 || (codec == orc::CompressionKind_ZSTD && options.zstd_level > 1);
    orc::WriterOptions settings;
    settings.setMemoryPool(&stripe_memory_)
        .setCompression(codec)
        .setCompressionStrategy(thorough ? orc::CompressionStrategy_COMPRESSION : orc::CompressionStrategy_SPEED)
        .setStripeSize(options.block_bytes)
        .setOutputBufferCapacity(kFirstBufferBytes)
        .setDictionaryKeySizeThreshold(0.8);
    file_ = orc::createWriter(*schema_, output_.get(), settings);
    for (const auto& [key, value] : options.metadata) file_->addUserMetadata(key, value);
    if (dialect_ == Dialect::kPaimon && options.orc_legacy_instants && UsesType(fields, TypeId::kTimestampTz)) {
      legacy_ = JavaZone(ProcessZone());
      file_->addUserMetadata(kLegacyZoneKey, legacy_.name());
    }
  }

  Status Write(const RowSource& source, RowRange range) override {
    const int64_t row_bytes = source.row_bytes();
    const int64_t step = std::clamp<int64_t>(kPieceBytes / row_bytes, 1, kPieceRows);
    for (int64_t begin = range.begin; begin < range.end; begin += step) {
      Batch piece{std::min(step, range.end - begin)};
      for (size_t i = 0; i < fields_.size(); ++i) {
        piece.columns.push_back(LIMNO_TRY(source.Fetch(i, {begin, begin + piece.rows})));
        LIMNO_TRY(stats_.Add(i, piece.columns[i]));
      }
      FromColumns(piece, fields_, dialect_, legacy_, *vectors_);
      const int64_t before = written();
      if (bytes_in_ == bytes_in_stripes_) stripe_offsets_.push_back(before);
      file_->add(*vectors_);
      bytes_in_ += piece.rows * row_bytes;
      if (written() > before) bytes_in_stripes_ = bytes_in_;
    }
    return {};
  }

  // The library does not say how large its open stripe is. Its memory does, until it is reused for the second.
  int64_t bytes() const override {
    if (bytes_in_stripes_ == 0) return std::min(bytes_in_, stripe_memory_.held());
    return static_cast<int64_t>(Int128{written()} * bytes_in_ / bytes_in_stripes_);
  }

  Result<WrittenFile> Finish() override {
    file_->close();
    WrittenFile file = stats_.Finish();
    file.bytes = written();
    file.block_offsets = stripe_offsets_;
    return file;
  }

 private:
  int64_t written() const { return static_cast<int64_t>(output_->getLength()); }

  Schema fields_;
  Dialect dialect_;
  FileStats stats_;
  std::vector<int64_t> stripe_offsets_;
  JavaZone legacy_;
  OrcMemory vector_memory_;
  OrcMemory stripe_memory_;
  std::unique_ptr<orc::OutputStream> output_;
  std::unique_ptr<orc::Type> schema_;
  std::unique_ptr<orc::ColumnVectorBatch> vectors_;
  std::unique_ptr<orc::Writer> file_;
  // The size in memory of all rows, and of those in finished stripes.
  int64_t bytes_in_ = 0;
  int64_t bytes_in_stripes_ = 0;
};

}  // namespace

Status CheckOrcWritable(Fields /*fields*/, const FileOptions& options) {
  LIMNO_TRY(ParseCodec(options.codec));
  return {};
}

Result<std::unique_ptr<FileWriter>> NewOrcWriter(std::unique_ptr<OutputFile> output, Fields fields,
                                                 const FileOptions& options, const Context& context) {
  const orc::CompressionKind codec = LIMNO_TRY(ParseCodec(options.codec));
  return std::make_unique<Writer>(std::move(output), fields, codec, options, context);
}

}  // namespace limno
