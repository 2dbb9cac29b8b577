#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "limno/expression.h"
#include "paimon/wire/record_row.h"

// What a `Message` has that Java's messages have no place for.
namespace limno::paimon {

/// A node of a filter: its operator, column, literals and number of children. They follow it in its list.
using FilterNode = std::tuple<int32_t, std::string, std::vector<std::tuple<int32_t, std::string>>, int32_t>;

std::vector<FilterNode> ToNodes(const Expression& filter);
Result<Expression> FromNodes(const std::vector<FilterNode>& nodes);

/// Of an `Increment` or a `Rewrite`.
struct PartNote {
  std::string partition;
  /// How many of Java's messages it became.
  int32_t messages = 0;
  /// With their buckets.
  std::vector<std::tuple<int32_t, IndexFile>> indexes_seen;
  std::optional<std::string> keys_seen;
  std::optional<std::vector<std::string>> files_seen;
  bool foreign = false;
};

inline auto Members(const PartNote*) {
  using T = PartNote;
  return std::tuple(&T::partition, &T::messages, &T::indexes_seen, &T::keys_seen, &T::files_seen, &T::foreign);
}

struct MessageNote {
  std::string branch;
  std::optional<int64_t> base_snapshot;
  int64_t schema_id = 0;
  uint64_t schema_fingerprint = 0;
  bool overwrite = false;
  std::optional<std::vector<FilterNode>> overwrite_where;
  std::vector<PartNote> increments;
  std::vector<PartNote> edits;
  std::vector<PartNote> rewrites;
};

inline auto Members(const MessageNote*) {
  using T = MessageNote;
  return std::tuple(&T::branch, &T::base_snapshot, &T::schema_id, &T::schema_fingerprint, &T::overwrite,
                    &T::overwrite_where, &T::increments, &T::edits, &T::rewrites);
}

}  // namespace limno::paimon
