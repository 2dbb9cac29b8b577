#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/terminal.h"

namespace limno::cli {

/// The files of one call, on their way into a table. `Find` comes first.
class Load {
 public:
  explicit Load(const Call& call) : call_(call) {}

  Status Find();
  Result<Schema> InferSchema();
  /// The table to create. Reads every row, so that a bad one is found while there is no table to leave behind.
  Result<TableDefinition> Define();
  /// Writes and commits the rows.
  Result<CommitResult> WriteTo(const Table& table, Schema columns);

  int64_t rows() const { return rows_; }

 private:
  using Consumer = std::function<Status(std::shared_ptr<arrow::RecordBatch>, int64_t bytes)>;

  /// Reads every row, to find a bad one early.
  Status Check(const Schema& columns);
  /// With the table's spelling of their names.
  Result<Schema> InputColumns(Fields table);
  /// Alters the table to hold the files, if all their rows are good, and returns its columns.
  Result<Schema> MergeSchema(const Table& table);
  Status Read(std::string_view activity, Schema columns, const Consumer& consume);

  const Call& call_;
  ProgressBar progress_;
  std::string_view activity_;
  std::set<std::string> notes_;
  std::optional<Input> input_;
  /// What `Check` read, if it fits in a share of the memory.
  std::optional<std::vector<std::shared_ptr<arrow::RecordBatch>>> kept_;
  int64_t rows_ = 0;
};

}  // namespace limno::cli
