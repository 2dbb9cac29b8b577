#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "limno/expression.h"
#include "limno/types.h"

namespace limno {

struct ScanOptions {
  /// Columns to return, in this order. Empty is all of them.
  std::vector<std::string> columns;
  Expression filter;
  /// Time travel: at most one of these three. The rows come with the schema that the table had then.
  std::optional<int64_t> snapshot;
  std::optional<std::string> tag;
  /// The last snapshot at or before this time, in milliseconds since 1970.
  std::optional<int64_t> as_of_millis;
  std::optional<int64_t> limit;
  /// Returns rows in a repeatable order: split by split, and within one by key, or as written where there is no key.
  /// Without it, rows come in whatever order is fastest.
  bool ordered = false;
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
  std::vector<std::shared_ptr<const Split>> splits;
};

}  // namespace limno
