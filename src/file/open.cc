#include <array>

#include "base/text.h"
#include "base/try.h"
#include "file/avro/avro.h"
#include "file/file_format.h"
#include "file/iceberg_dialect.h"
#include "file/orc/orc.h"
#include "file/parquet/parquet.h"

namespace limno {
namespace {

struct Implementation {
  std::string_view extension;
  decltype(&CheckParquetWritable) check;
  decltype(&OpenParquetReader) open;
  decltype(&NewParquetWriter) create;
};

// In the order of `FileFormat`.
constexpr std::array<Implementation, 3> kFormats{{
    {"parquet", CheckParquetWritable, OpenParquetReader, NewParquetWriter},
    {"orc", CheckOrcWritable, OpenOrcReader, NewOrcWriter},
    {"avro", CheckAvroWritable, OpenAvroReader, NewAvroWriter},
}};

const Implementation& Of(FileFormat format) { return kFormats.at(static_cast<size_t>(format)); }

template <typename Function>
auto Reading(const std::string& path, Function&& function) {
  return Naming(path, Catching(ErrorKind::kCorrupt, std::forward<Function>(function)));
}

Result<Schema> AsStored(Fields fields, const FileOptions& options) {
  if (options.dialect == Dialect::kIceberg) return AsIcebergStores(fields);
  return Schema(fields.begin(), fields.end());
}

class GuardedCursor final : public RowCursor {
 public:
  GuardedCursor(std::unique_ptr<RowCursor> cursor, const std::string& path) : cursor_(std::move(cursor)), path_(path) {}

  Result<Batch> Read(const RowSelection& rows) override {
    return Reading(path_, [&] { return cursor_->Read(rows); });
  }

 private:
  std::unique_ptr<RowCursor> cursor_;
  const std::string& path_;
};

class GuardedReader final : public FileReader {
 public:
  GuardedReader(std::unique_ptr<FileReader> reader, std::string path)
      : reader_(std::move(reader)), path_(std::move(path)) {}

  int64_t row_count() const override { return reader_->row_count(); }
  int64_t row_bytes() const override { return reader_->row_bytes(); }
  bool HasColumn(std::string_view name) const override { return reader_->HasColumn(name); }
  std::map<std::string, std::string> metadata() const override { return reader_->metadata(); }

  Result<std::vector<StoredField>> StoredFields() const override {
    return Reading(path_, [&] { return reader_->StoredFields(); });
  }

  Result<std::vector<RowRange>> Blocks(const Predicate& filter, Fields fields) override {
    return Reading(path_, [&] { return reader_->Blocks(filter, fields); });
  }

  Result<std::unique_ptr<RowCursor>> NewCursor(Fields fields) override {
    return std::make_unique<GuardedCursor>(LIMNO_TRY(Reading(path_, [&] { return reader_->NewCursor(fields); })),
                                           path_);
  }

 private:
  std::unique_ptr<FileReader> reader_;
  std::string path_;
};

class GuardedWriter final : public FileWriter {
 public:
  explicit GuardedWriter(std::unique_ptr<FileWriter> writer) : writer_(std::move(writer)) {}

  Status Write(const RowSource& source, RowRange range) override {
    return Catching(ErrorKind::kIo, [&] { return writer_->Write(source, range); });
  }
  int64_t bytes() const override { return writer_->bytes(); }
  Result<WrittenFile> Finish() override {
    return Catching(ErrorKind::kIo, [&] { return writer_->Finish(); });
  }

 private:
  std::unique_ptr<FileWriter> writer_;
};

}  // namespace

Result<FileFormat> ParseFileFormat(std::string_view name) {
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (kFormats[i].extension == Lower(name)) return static_cast<FileFormat>(i);
  }
  return Unsupported("the file format \"{}\" is not supported; Limno has parquet, orc and avro", name);
}

std::string_view FileExtension(FileFormat format) { return Of(format).extension; }

Status CheckWritable(FileFormat format, Fields fields, const FileOptions& options) {
  const Schema stored = LIMNO_TRY(AsStored(fields, options));
  return Catching(ErrorKind::kInvalid, [&] { return Of(format).check(stored, options); });
}

Result<std::shared_ptr<FileReader>> OpenFileReader(FileFormat format, std::shared_ptr<InputFile> file,
                                                   const std::string& path, const FileOptions& options,
                                                   const Context& context) {
  const auto open = [&] { return Of(format).open(std::move(file), options, context); };
  return std::make_shared<GuardedReader>(LIMNO_TRY(Reading(path, open)), path);
}

Result<std::unique_ptr<FileWriter>> NewFileWriter(FileFormat format, std::unique_ptr<OutputFile> output, Fields fields,
                                                  const FileOptions& options, const Context& context) {
  const Schema stored = LIMNO_TRY(AsStored(fields, options));
  const auto create = [&] { return Of(format).create(std::move(output), stored, options, context); };
  return std::make_unique<GuardedWriter>(LIMNO_TRY(Catching(ErrorKind::kIo, create)));
}

}  // namespace limno
