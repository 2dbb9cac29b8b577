#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/try.h"
#include "file/avro/avro.h"
#include "file/file_format.h"
#include "file/iceberg_dialect.h"
#include "file/orc/orc.h"
#include "file/parquet/parquet.h"
#include "model/variant/shredded.h"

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

Result<Schema> AsStored(FileFormat format, Fields fields, const FileOptions& options) {
  if (options.dialect == Dialect::kIceberg) return AsIcebergStores(fields);
  const auto variant = std::ranges::find_if(fields, HasVariant, &Field::type);
  if (variant != fields.end() && format != FileFormat::kParquet) {
    return Unsupported("column \"{}\": Paimon's {} files cannot store VARIANT; use Parquet", variant->name,
                       Of(format).extension);
  }
  return Schema(fields.begin(), fields.end());
}

// A column with variants, which a format reads as rows of their stored parts.
struct VariantColumn {
  size_t position;
  DataType stored;
  DataType type;
};

class GuardedCursor final : public RowCursor {
 public:
  GuardedCursor(std::unique_ptr<RowCursor> cursor, std::vector<VariantColumn> variants, const std::string& path,
                const Context& context)
      : cursor_(std::move(cursor)), variants_(std::move(variants)), path_(path), context_(context) {}

  Result<Batch> Read(const RowSelection& rows) override {
    return Reading(path_, [&]() -> Result<Batch> {
      Batch batch = LIMNO_TRY(cursor_->Read(rows));
      for (const auto& [position, stored, type] : variants_) {
        batch.columns[position] = LIMNO_TRY(Unshred(batch.columns[position], stored, type, context_));
      }
      return batch;
    });
  }

 private:
  std::unique_ptr<RowCursor> cursor_;
  std::vector<VariantColumn> variants_;
  const std::string& path_;
  const Context& context_;
};

class GuardedReader final : public FileReader {
 public:
  GuardedReader(std::unique_ptr<FileReader> reader, std::string path, Context context)
      : reader_(std::move(reader)), path_(std::move(path)), context_(std::move(context)) {}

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

  Result<DataType> StoredType(const Field& field) const override {
    return Reading(path_, [&] { return reader_->StoredType(field); });
  }

  Result<std::unique_ptr<RowCursor>> NewCursor(Fields fields) override {
    Schema read(fields.begin(), fields.end());
    std::vector<VariantColumn> variants;
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!HasVariant(fields[i].type)) continue;
      variants.emplace_back(i, LIMNO_TRY(StoredType(fields[i])), fields[i].type);
      read[i].type = VariantsAsRows(variants.back().stored);
    }
    std::unique_ptr<RowCursor> cursor = LIMNO_TRY(Reading(path_, [&] { return reader_->NewCursor(read); }));
    return std::make_unique<GuardedCursor>(std::move(cursor), std::move(variants), path_, context_);
  }

 private:
  std::unique_ptr<FileReader> reader_;
  std::string path_;
  Context context_;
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
  const Schema stored = LIMNO_TRY(AsStored(format, fields, options));
  return Catching(ErrorKind::kInvalid, [&] { return Of(format).check(stored, options); });
}

Result<std::shared_ptr<FileReader>> OpenFileReader(FileFormat format, std::shared_ptr<InputFile> file,
                                                   const std::string& path, const FileOptions& options,
                                                   const Context& context) {
  const auto open = [&] { return Of(format).open(std::move(file), options, context); };
  return std::make_shared<GuardedReader>(LIMNO_TRY(Reading(path, open)), path, context);
}

Result<std::unique_ptr<FileWriter>> NewFileWriter(FileFormat format, std::unique_ptr<OutputFile> output, Fields fields,
                                                  const FileOptions& options, const Context& context) {
  const Schema stored = LIMNO_TRY(AsStored(format, fields, options));
  const auto create = [&] { return Of(format).create(std::move(output), stored, options, context); };
  return std::make_unique<GuardedWriter>(LIMNO_TRY(Catching(ErrorKind::kIo, create)));
}

}  // namespace limno
