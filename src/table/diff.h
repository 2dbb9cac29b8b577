#pragma once

#include "table/read_plan.h"

namespace limno {

struct DiffOptions {
  /// Those of both streams. They include `key`.
  Schema fields;
  Schema key;
  /// If set, a key whose rows are equal in these fields has not changed. Otherwise a key in both streams always has.
  std::optional<Schema> compared;
};

/// The changes that turn the rows `before` into the rows `after`, in key order: `+I`, `-D`, or `-U` and then `+U`.
/// Both are sorted by key and have each key once. A batch has the fields, and then a TINYINT column of `RowKind`s.
BatchStream Diff(BatchStream before, BatchStream after, DiffOptions options, Context context);

}  // namespace limno
