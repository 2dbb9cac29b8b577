#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "limno/arrow.h"
#include "limno/result.h"

namespace limno {

struct WriteOptions {
  /// The rows will replace the partitions that they fall in, or all of an unpartitioned table.
  bool overwrite = false;
  /// An input column of `+I`, `-U`, `+U` or `-D`. Without one, every row is an insert or upsert.
  std::string row_kind_column;
  /// The branch that the rows are for. Empty is the main one.
  std::string branch;
};

/// Files that a writer made, which stay invisible until `Table::Commit`. Immutable.
class CommitMessage {
 public:
  virtual ~CommitMessage() = default;
};

using CommitMessages = std::vector<std::shared_ptr<const CommitMessage>>;

/// Turns rows into a table's files. It routes them to partitions and buckets itself, and spills beyond the context's
/// memory limit. For one thread at a time.
///
/// Input columns are matched to the table's by name; a missing nullable column is null. Values are converted where
/// nothing is lost, and refused otherwise. Any error aborts the writer.
class Writer {
 public:
  /// Aborts, unless `Finish` succeeded.
  virtual ~Writer() = default;

  /// Takes ownership of a struct array and its schema, also on failure.
  virtual Status Write(ArrowArray* batch, ArrowSchema* schema) = 0;
  /// Takes ownership of the stream and writes all of it.
  virtual Status Write(ArrowArrayStream* stream) = 0;
  /// Ends the writer. Pass the messages to `Table::Commit` or `Table::Abort`.
  virtual Result<CommitMessages> Finish() = 0;
  /// Ends the writer and removes its files.
  virtual void Abort() = 0;
};

}  // namespace limno
