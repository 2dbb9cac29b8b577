#pragma once

#include <deque>

#include "iceberg/write/router.h"
#include "table/curve.h"
#include "table/write_buffer.h"

namespace limno::iceberg {

/// Routes rows to partitions, puts them in order, and writes their files. For one thread at a time.
class DataWriter {
 public:
  struct Options {
    /// The table's fields, and perhaps those of row lineage.
    Schema fields;
    /// Batches have one more column, of `RowKind`s. The last row of each key counts, and every key also goes into an
    /// equality delete file.
    bool upserts = false;
    /// Batches have one more column, a BIGINT. Its values are kept in the order of the rows in the files.
    bool traced = false;
    /// The rows are the table's own, so their values are not checked.
    bool from_table = false;
    /// Where all rows go. Without it, they go by the table's partitioning.
    std::optional<Place> place;
    /// Orders the rows in place of the table's sort order.
    std::optional<Curve> curve;
    std::vector<int32_t> curve_ids;
    int64_t target_bytes = 0;
    int sharers = 1;
  };

  /// The files of one partition.
  struct Written {
    Entries data;
    Entries deletes;
    std::optional<Segment> trace;
  };

  /// The store is writable. `new_files` outlives the writer.
  static Result<std::unique_ptr<DataWriter>> Open(Store store, Options options, NewFiles& new_files);
  DataWriter(const DataWriter&) = delete;
  DataWriter& operator=(const DataWriter&) = delete;
  ~DataWriter();

  /// `rows` is not empty.
  Status Write(Batch rows);
  Result<std::vector<Written>> Finish();

 private:
  class Output;

  DataWriter(Store store, Options options, NewFiles& new_files);
  Status Start();
  Result<std::vector<uint32_t>> Route(const Batch& rows);
  /// Columns whose ascending order, nulls first, is the order of the rows.
  Result<std::vector<Column>> OrderColumns(const Batch& rows) const;

  Store store_;
  Options options_;
  NewFiles& new_files_;
  const Context& context_;
  std::optional<Partitioner> partitioner_;
  std::map<int32_t, MetricsMode> modes_;
  std::deque<std::unique_ptr<Output>> outputs_;
  std::optional<WriteBuffer> buffer_;
  bool has_rows_ = false;
};

}  // namespace limno::iceberg
