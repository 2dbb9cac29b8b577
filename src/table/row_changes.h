#pragma once

#include <functional>
#include <map>

#include "limno/table.h"
#include "table/deletes.h"

// What deleting and updating by filter do alike in every format.
namespace limno {

/// By field id.
using NewValues = std::map<int32_t, Value>;

Result<NewValues> BindAssignments(Fields fields, std::span<const int32_t> key_ids,
                                  std::span<const Assignment> assignments);

/// The live rows of one file that a filter keeps.
struct Matches {
  /// `fields` include those that the filter tests.
  static Result<Matches> Find(Segment segment, const Predicate& filter, Fields fields, const FileOptions& options,
                              const Context& context);

  /// The live rows that do not match. There are some.
  Segment Others() const;
  /// Those that do, with new values.
  Segment Updated(const NewValues& values) const;

  Segment segment;
  /// Null if all live rows match.
  std::shared_ptr<const DeletionVector> positions;
  int64_t rows = 0;
};

/// Runs `round` until it gives a result. It gives none if other commits changed rows that may match.
Result<ChangeResult> RepeatUntilFresh(const std::function<Result<std::optional<ChangeResult>>()>& round);

}  // namespace limno
