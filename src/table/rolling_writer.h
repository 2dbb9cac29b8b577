#pragma once

#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "file/file_format.h"
#include "index/file_index.h"
#include "table/new_files.h"
#include "table/row_output.h"

namespace limno {

/// How rows become data files.
struct FileLayout {
  Schema fields;
  /// For each field, the column of the rows that it stores, or the one value that it has.
  std::vector<std::variant<size_t, Value>> sources;
  /// Columns of the rows by which they are sorted.
  std::vector<size_t> key_columns;
  /// The column of the rows that has their `RowKind`s.
  std::optional<size_t> kind_column;
  FileFormat format = FileFormat::kParquet;
  FileOptions options;
  int64_t target_bytes = 0;
  /// Of columns of the rows. A file's indexes are written beside it if they take more than `embedded_index_bytes`.
  std::vector<IndexSpec> indexes;
  int64_t embedded_index_bytes = 0;
  /// Gives a path that has not been used.
  std::function<Result<std::string>()> next_path;
};

struct RolledFile {
  std::string path;
  int64_t rows = 0;
  int64_t retractions = 0;
  std::vector<Value> first_key;
  std::vector<Value> last_key;
  WrittenFile written;
  std::optional<std::string> embedded_index;
  bool has_index_file = false;
};

/// Writes rows into files of about the target size.
class RollingWriter final : public RowOutput {
 public:
  /// `new_files` outlives it.
  RollingWriter(FileLayout layout, NewFiles& new_files, Context context)
      : layout_(std::move(layout)), new_files_(new_files), context_(std::move(context)) {}

  Status Write(const RowSource& rows) override;
  Status Finish() override;
  const std::vector<RolledFile>& files() const { return files_; }

 private:
  Status Append(const RowSource& rows, RowRange range);
  Status EndFile();
  Status EndIndexes(RolledFile& file);

  FileLayout layout_;
  NewFiles& new_files_;
  Context context_;
  /// A file is closed only when the next one ends, by when the disk has caught up and its sync need not wait.
  std::unique_ptr<OutputFile> unclosed_;
  std::unique_ptr<OutputFile> output_;
  std::unique_ptr<FileWriter> writer_;
  std::optional<FileIndexWriter> indexes_;
  std::vector<RolledFile> files_;
};

}  // namespace limno
