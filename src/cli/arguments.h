#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "file/input/input.h"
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

  /// Of a new table. Its columns come from `schema`, or else from `files`.
  TableDefinition definition;
  std::optional<std::string> schema;

  std::vector<std::string> files;
  InputOptions input;
  WriteOptions write;
  bool create = false;

  /// All but the filter, which is `where`.
  ScanOptions scan;
  std::optional<std::string> where;
  OutputFormat output = OutputFormat::kTable;

  bool json = false;
  bool full = false;
  int64_t demo_rows = 1'000'000;
};

/// Gives the exit code instead if it has printed help, the version or what is wrong with the usage.
std::variant<Arguments, int> ParseArguments(int count, char** words);

}  // namespace limno::cli
