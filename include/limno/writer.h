#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "limno/arrow.h"
#include "limno/expression.h"
#include "limno/result.h"

namespace limno {

struct WriteOptions {
  /// The rows will replace the partitions that they fall in, or all of an unpartitioned table.
  bool overwrite = false;
  /// An input column of `+I`, `-U`, `+U` or `-D`. Without one, every row is an insert or upsert.
  std::string row_kind_column;
  /// The branch that the rows are for. Empty is the main one.
  std::string branch;
  /// With `overwrite`: the rows will replace the partitions that match, even if there are no rows, and must fall in
  /// them. It tests partition columns only.
  std::optional<Expression> overwrite_where;
  /// Adds and widens the table's columns as the input does.
  bool merge_schema = false;
  /// Which of several writers this is, where a `Router` spreads rows over them.
  int32_t writer_number = 0;
  int32_t writer_count = 1;
};

/// Makes a stream's commits exactly-once: one whose identifier is not above its user's last changes nothing.
struct CommitOptions {
  /// The same for all of a stream's commits, also after a restart. Empty for a commit that stands alone.
  std::string user;
  /// Rises from commit to commit, as the number of a checkpoint does.
  int64_t identifier = 0;
  /// The event time up to which the stream is complete.
  std::optional<int64_t> watermark_millis;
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
