#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/context.h"
#include "model/batch.h"
#include "model/predicate.h"
#include "model/row_selection.h"
#include "model/schema.h"
#include "model/statistics.h"

namespace limno {

/// Reads chosen columns of one file from front to back. For one thread at a time.
class RowCursor {
 public:
  virtual ~RowCursor() = default;
  /// Returns the selected rows. The range lies in one block, and starts no earlier than the last call's ended.
  virtual Result<Batch> Read(const RowSelection& rows) = 0;
};

/// As much of a stored column as finding it by id takes. A map is a list of rows of a key and a value.
struct StoredField {
  enum class Kind { kOtherValue, kFloat, kDate, kRow, kList };
  std::string name;
  int32_t id = -1;
  Kind kind = Kind::kOtherValue;
  std::vector<StoredField> children;
};

/// An open data or metadata file. Thread-safe. It outlives its cursors.
class FileReader {
 public:
  virtual ~FileReader() = default;

  virtual int64_t row_count() const = 0;
  /// An estimate of the bytes that a row of all columns takes in memory.
  virtual int64_t row_bytes() const = 0;
  virtual bool HasColumn(std::string_view name) const = 0;
  /// With the ids that Iceberg stores. See file/field_ids.h.
  virtual Result<std::vector<StoredField>> StoredFields() const = 0;
  /// The field's type, in which each shredded VARIANT has the parts that the file stores as its children.
  virtual Result<DataType> StoredType(const Field& field) const { return field.type; }
  /// The keys and values in the file's header or footer.
  virtual std::map<std::string, std::string> metadata() const = 0;

  /// The parts that are cheap to read by themselves (row groups, stripes), in order and none empty, leaving out those
  /// in which `filter` keeps no row. `fields` give the stored name and type of each field that it tests.
  virtual Result<std::vector<RowRange>> Blocks(const Predicate& filter, Fields fields) = 0;

  /// Finds each field by its name, nested ones too; those that the file lacks read as null.
  /// Columns have exactly the Arrow type of their field.
  virtual Result<std::unique_ptr<RowCursor>> NewCursor(Fields fields) = 0;
};

/// Rows for a file writer, which it fetches a column and a stretch at a time, so that they are moved only once.
class RowSource {
 public:
  virtual ~RowSource() = default;
  virtual int64_t rows() const = 0;
  /// An estimate of the bytes that a row of all columns takes in memory, at least 1.
  virtual int64_t row_bytes() const = 0;
  /// Thread-safe.
  virtual Result<Column> Fetch(size_t column, RowRange range) const = 0;
};

/// The memory that the batch's rows use.
int64_t BytesOf(const Batch& batch);

/// A batch as a `RowSource`.
class BatchSource final : public RowSource {
 public:
  explicit BatchSource(Batch batch) : batch_(std::move(batch)) {}
  int64_t rows() const override { return batch_.rows; }
  int64_t row_bytes() const override;
  Result<Column> Fetch(size_t column, RowRange range) const override;

 private:
  Batch batch_;
};

struct LeafStats {
  ColumnStats values;
  /// What the column takes in the file, where the format can tell.
  std::optional<int64_t> bytes;
};

struct WrittenFile {
  int64_t bytes = 0;
  /// One for each field.
  std::vector<ColumnStats> stats;
  /// Iceberg only. By id, for each field that is neither nested nor inside a collection. A null row makes its fields
  /// null.
  std::map<int32_t, LeafStats> leaves;
  /// Where its row groups or stripes start.
  std::vector<int64_t> block_offsets;
};

/// Writes one file. For one thread at a time.
class FileWriter {
 public:
  virtual ~FileWriter() = default;
  virtual Status Write(const RowSource& source, RowRange range) = 0;
  /// An estimate of the file's size if it ended now.
  virtual int64_t bytes() const = 0;
  /// Ends the file and closes its output.
  virtual Result<WrittenFile> Finish() = 0;
};

struct Shredding;

/// Whose rules decide how types and field ids are stored.
enum class Dialect { kPaimon, kIceberg };

struct FileOptions {
  /// In lower case and in any of the spellings that Paimon's `file.compression` takes.
  std::string codec = "zstd";
  int zstd_level = 1;
  /// The most bytes that a writer holds back for one row group or stripe.
  int64_t block_bytes = 64 << 20;
  /// Paimon's `orc.timestamp-ltz.legacy.type`.
  bool orc_legacy_instants = true;
  Dialect dialect = Dialect::kPaimon;
  /// Goes into the file's header or footer, except "avro.root-name", which names the record of Iceberg's Avro files.
  std::map<std::string, std::string> metadata;
  /// Whether Parquet may store integers as deltas. By default only for Paimon, as some of Iceberg's readers lack them.
  std::optional<bool> parquet_deltas;
  /// Which parts of VARIANT columns Parquet stores as columns of their own. Null is none.
  std::shared_ptr<const Shredding> shredding;
};

enum class FileFormat { kParquet, kOrc, kAvro };

/// From "parquet", "orc" or "avro" in any letter case. Others are refused by name.
Result<FileFormat> ParseFileFormat(std::string_view name);
std::string_view FileExtension(FileFormat format);

/// Fails, naming the column or codec, unless the format can store these fields with these options.
Status CheckWritable(FileFormat format, Fields fields, const FileOptions& options);

/// The errors of the reader and its cursors name `path`, and no exception leaves them.
Result<std::shared_ptr<FileReader>> OpenFileReader(FileFormat format, std::shared_ptr<InputFile> file,
                                                   const std::string& path, const FileOptions& options,
                                                   const Context& context);

/// No exception leaves the writer.
Result<std::unique_ptr<FileWriter>> NewFileWriter(FileFormat format, std::unique_ptr<OutputFile> output, Fields fields,
                                                  const FileOptions& options, const Context& context);

/// All rows of a file, a batch for each block.
Result<std::vector<Batch>> ReadAll(FileReader& reader, Fields fields);

/// The id under which Paimon's Parquet and ORC files store the element, key or value (`child`) of a collection that
/// lies `depth` collections deep, counting from 1, in the field `field_id`.
int32_t CollectionChildId(const DataType& collection, size_t child, int32_t field_id, int depth);

}  // namespace limno
