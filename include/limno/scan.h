#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "limno/expression.h"
#include "limno/types.h"

namespace limno {

/// A value inside a VARIANT column, as a column of its own. It is null where the path is missing or the type differs.
struct Extract {
  std::string name;
  std::string column;
  /// Such as `$.engine.temperature` or `$.tags[0]`.
  std::string path;
  DataType type;
};

struct ScanOptions {
  /// Columns to return, in this order. Empty is all of them.
  std::vector<std::string> columns;
  Expression filter;
  /// Time travel: at most one of these three. The rows come with the schema that the table had then.
  std::optional<int64_t> snapshot;
  std::optional<std::string> tag;
  /// The last snapshot at or before this time, in milliseconds since 1970.
  std::optional<int64_t> as_of_millis;
  /// Reads the head of a branch, with the table's present schema. It goes with none of the three above.
  std::optional<std::string> branch;
  /// Reads only the rows that were written after a snapshot, a tag or a time: at most one of these three.
  std::optional<int64_t> since_snapshot;
  std::optional<std::string> since_tag;
  std::optional<int64_t> since_millis;
  /// Reads what each commit since then, or from the first, did. Two more columns say which commit that was,
  /// `_snapshot_id`, and what it did to the row: `_row_kind` is `+I`, `-U`, `+U` or `-D`.
  bool changes = false;
  /// Reads a table about the table, such as "snapshots" or "files", in place of its rows.
  std::optional<std::string> metadata_table;
  std::optional<int64_t> limit;
  /// Returns rows in a repeatable order: split by split, and within one by key, or as written where there is no key.
  /// Without it, rows come in whatever order is fastest.
  bool ordered = false;
  /// More columns, which `columns` and `filter` may name.
  std::vector<Extract> extracts;
};

/// A part of a scan that can be read by itself. Immutable.
class Split {
 public:
  virtual ~Split() = default;
  virtual int64_t file_count() const = 0;
  virtual int64_t bytes() const = 0;
  /// Stored rows, before merging, deletes and filters.
  virtual int64_t stored_rows() const = 0;
};

/// What a scan has to read. To spread it over readers, give each a copy with some of the splits.
struct ScanPlan {
  ScanOptions options;
  /// Empty for a table that has no commit yet.
  std::optional<int64_t> snapshot_id;
  /// All of the table's columns at that snapshot.
  Schema table_schema;
  /// Columns that are returned only if they are named, such as `_row_id`.
  Schema hidden_columns;
  std::vector<std::shared_ptr<const Split>> splits;
};

}  // namespace limno
