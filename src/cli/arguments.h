#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "file/input/input.h"
#include "limno/follower.h"
#include "limno/table.h"

namespace limno::cli {

enum class OutputFormat { kTable, kCsv, kJsonLines, kParquet, kArrow, kNone };

struct Call;

/// What the command line asks for. Each command reads its own part.
struct Arguments {
  Status (*command)(const Call&) = nullptr;
  ContextOptions resources;
  std::optional<std::string> catalog;
  std::string table;
  OpenOptions open;

  /// Of a new table. Its columns come from `schema`, or else from `files`, and its format from `format`.
  TableDefinition definition;
  std::optional<std::string> schema;
  std::optional<std::string> format;

  std::vector<std::string> files;
  InputOptions input;
  WriteOptions write;
  CommitOptions commit;
  bool create = false;

  /// All but the filter, which is `where`.
  ScanOptions scan;
  std::optional<std::string> where;
  OutputFormat output = OutputFormat::kTable;

  /// All but what `scan` has.
  FollowOptions follow;
  bool once = false;

  std::string new_name;
  int32_t buckets = 0;
  std::vector<std::string> assignments;
  std::vector<TableChange> changes;

  std::optional<std::string> ref_name;
  /// Of a new ref or a rollback.
  std::optional<int64_t> snapshot;
  std::optional<int64_t> max_age_millis;
  bool drop = false;
  bool fast_forward = false;

  OptimizeOptions optimize;
  std::optional<int64_t> keep_last;
  std::optional<int64_t> older_than_millis;
  bool dry_run = false;

  bool json = false;
  int64_t demo_rows = 1'000'000;
};

/// Gives the exit code instead if it has printed help, the version or what is wrong with the usage.
std::variant<Arguments, int> ParseArguments(int count, char** words);

}  // namespace limno::cli
