#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "limno/types.h"

// Changes to a table's definition. A column is named by its path, as in `address.city`; the children of a collection
// are `element`, `key` and `value`.
namespace limno {

struct AddColumn {
  /// The row that gets the field. Empty is the table.
  std::string parent;
  /// It can be NOT NULL only if it has a default.
  Field field;
};

struct DropColumn {
  std::string column;
};

struct RenameColumn {
  std::string column;
  std::string name;
};

/// Widens a column's type, or lets it be null.
struct RetypeColumn {
  std::string column;
  DataType type;
};

struct MoveColumn {
  std::string column;
  /// A sibling's name. Empty makes the column the first.
  std::string after;
};

/// As `TableDefinition::partition_by`. It applies to new files.
struct SetPartitioning {
  std::vector<std::string> partition_by;
};

/// As `TableDefinition::sort_by`. It applies to new files.
struct SetSortOrder {
  std::vector<std::string> sort_by;
};

struct SetOption {
  std::string key;
  /// Empty removes the option.
  std::optional<std::string> value;
};

using TableChange = std::variant<AddColumn, DropColumn, RenameColumn, RetypeColumn, MoveColumn, SetPartitioning,
                                 SetSortOrder, SetOption>;

/// A name for a snapshot. A tag stays where it is, and a branch takes commits.
struct Ref {
  enum class Kind { kTag, kBranch };
  std::string name;
  Kind kind = Kind::kTag;
  /// When creating one, empty is the latest snapshot.
  std::optional<int64_t> snapshot_id;
  /// Expiry drops the ref once its snapshot is older than this. Empty keeps it.
  std::optional<int64_t> max_age_millis;
};

}  // namespace limno
