#include <algorithm>
#include <array>

#include <arrow/array/data.h>

#include "base/text.h"
#include "file/avro/avro.h"
#include "file/avro/codec.h"
#include "file/avro/encoder.h"
#include "file/avro/written_schema.h"
#include "file/file_stats.h"

namespace limno {
namespace avro {
namespace {

// Before compression. A reader that wants one row restores a whole block.
constexpr int64_t kBlockBytes = 128 << 10;
// Rows are fetched, and blocks are written out, in pieces of about this size.
constexpr int64_t kPieceBytes = 1 << 20;

using Header = std::map<std::string, std::string>;

Result<CodecKind> CodecOf(const FileOptions& options) {
  return ParseCodec(options.dialect == Dialect::kIceberg && options.codec == "gzip" ? "deflate" : options.codec);
}

Result<Header> HeaderOf(Fields fields, const FileOptions& options) {
  Header header = options.metadata;
  const auto root_name = header.extract("avro.root-name");
  header["avro.codec"] = CodecName(LIMNO_TRY(CodecOf(options)));
  if (options.dialect == Dialect::kIceberg) {
    header["avro.schema"] = IcebergSchemaJson(fields, root_name ? root_name.mapped() : "table");
  } else {
    header["avro.schema"] = LIMNO_TRY(SchemaJson(fields));
  }
  return header;
}

class Writer final : public FileWriter {
 public:
  Writer(std::unique_ptr<OutputFile> output, Fields fields, const FileOptions& options, const Context& context)
      : output_(std::move(output)),
        fields_(fields.begin(), fields.end()),
        dialect_(options.dialect),
        codec_(NewCodec(OrThrow(CodecOf(options)), options.zstd_level)),
        stats_(fields_, dialect_, context) {
    const Header header = OrThrow(HeaderOf(fields, options));
    pending_ = kMagic;
    PutLong(std::ssize(header));
    for (const auto& [key, value] : header) {
      PutBytes(key);
      PutBytes(value);
    }
    PutLong(0);
    pending_ += sync_;
  }

  Status Write(const RowSource& source, RowRange range) override {
    const int64_t step = std::max<int64_t>(kPieceBytes / source.row_bytes(), 1);
    std::vector<Column> columns(fields_.size());
    for (int64_t begin = range.begin; begin < range.end; begin += step) {
      const RowRange piece{begin, std::min(begin + step, range.end)};
      for (size_t i = 0; i < columns.size(); ++i) {
        columns[i] = LIMNO_TRY(source.Fetch(i, piece));
        LIMNO_TRY(stats_.Add(i, columns[i]));
      }
      LIMNO_TRY(Encode(Encoder(fields_, columns, dialect_), piece.size()));
    }
    return {};
  }

  int64_t bytes() const override { return written_ + std::ssize(pending_) + block_bytes_; }

  Result<WrittenFile> Finish() override {
    if (block_rows_ > 0) LIMNO_TRY(EndBlock());
    LIMNO_TRY(Flush());
    LIMNO_TRY(output_->Close());
    WrittenFile file = stats_.Finish();
    file.bytes = written_;
    return file;
  }

 private:
  Status Encode(const Encoder& encoder, int64_t rows) {
    if (block_bytes_ + encoder.bound() > memory_.capacity()) {
      Scratch larger;
      block_ = std::copy_n(block_, block_bytes_, larger.Reserve((2 * block_bytes_) + encoder.bound())) - block_bytes_;
      memory_ = std::move(larger);
    }
    for (int64_t row = 0; row < rows; ++row) {
      block_bytes_ = encoder.Encode(row, block_ + block_bytes_) - block_;
      ++block_rows_;
      if (block_bytes_ >= kBlockBytes) LIMNO_TRY(EndBlock());
    }
    return {};
  }

  Status EndBlock() {
    // Half of what a reader takes, as compression can add bytes.
    if (block_bytes_ > kMaxBlockBytes / 2) return Unsupported("a row of more than 512 MiB does not fit an Avro file");
    const std::span<const uint8_t> stored = codec_->Compress({block_, block_ + std::exchange(block_bytes_, 0)});
    PutLong(std::exchange(block_rows_, 0));
    PutBytes({reinterpret_cast<const char*>(stored.data()), stored.size()});
    pending_ += sync_;
    return std::ssize(pending_) >= kPieceBytes ? Flush() : Status();
  }

  Status Flush() {
    LIMNO_TRY(output_->Write(pending_));
    written_ += std::ssize(pending_);
    pending_.clear();
    return {};
  }

  void PutLong(int64_t value) {
    std::array<uint8_t, kMaxLongBytes> bytes{};
    pending_.append(bytes.data(), WriteLong(value, bytes.data()));
  }

  void PutBytes(std::string_view bytes) {
    PutLong(std::ssize(bytes));
    pending_ += bytes;
  }

  std::unique_ptr<OutputFile> output_;
  Schema fields_;
  Dialect dialect_;
  std::unique_ptr<Codec> codec_;
  FileStats stats_;
  std::string sync_ = NewUuid().substr(0, kSyncBytes);
  // The open block, not yet compressed.
  Scratch memory_;
  uint8_t* block_ = nullptr;
  int64_t block_bytes_ = 0;
  int64_t block_rows_ = 0;
  std::string pending_;
  int64_t written_ = 0;
};

}  // namespace
}  // namespace avro

Status CheckAvroWritable(Fields fields, const FileOptions& options) {
  LIMNO_TRY(avro::HeaderOf(fields, options));
  return {};
}

Result<std::unique_ptr<FileWriter>> NewAvroWriter(std::unique_ptr<OutputFile> output, Fields fields,
                                                  const FileOptions& options, const Context& context) {
  return std::make_unique<avro::Writer>(std::move(output), fields, options, context);
}

}  // namespace limno
