#pragma once

#include <string_view>

namespace limno::cli {

struct CommandHelp {
  std::string_view name;
  std::string_view summary;
  std::string_view details;
};

inline constexpr CommandHelp kProgramHelp{"limno", "Limno writes, queries and compacts Apache Paimon tables.",
                                          R"(Examples:
  limno write orders orders.csv --create --primary-key id
  limno scan orders --where "total > 100" --limit 10
  limno demo

`limno COMMAND --help` says more. The exit code is 0 for success, 1 for failure and 2 for wrong usage.)"};

inline constexpr CommandHelp kCreateHelp{"create", "Create an empty table", R"(Examples:
  limno create orders --schema 'id BIGINT, total DECIMAL(10, 2), day DATE' --primary-key id
  limno create events --like events.parquet --partition-by day --option file.format=orc)"};

inline constexpr CommandHelp kWriteHelp{
    "write", "Load files into a table, in one commit",
    R"(Reads CSV, TSV, JSON Lines, Parquet, ORC and Arrow, also through gzip or zstd. Columns are matched by name.
Where the table has a primary key, the last row of each key wins. If any value is bad, nothing is written.

Examples:
  limno write orders orders.csv --create --primary-key id
  limno write orders exports/ 'late/*.jsonl.gz'
  limno write orders changes.csv --row-kind op
  limno scan orders --output arrow | limno write copy - --create)"};

inline constexpr CommandHelp kScanHelp{"scan", "Print a table's rows", R"(Examples:
  limno scan orders --columns id,total --where "status IN ('open', 'paid') AND day >= '2026-01-01'"
  limno scan orders --snapshot 3 --limit 10
  limno scan orders --output parquet > orders.parquet)"};

inline constexpr CommandHelp kCountHelp{"count", "Print the number of rows", R"(Examples:
  limno count orders --where "total > 100"
  limno count orders --as-of '2026-01-01 09:00+01:00')"};

inline constexpr CommandHelp kInfoHelp{
    "info", "Show a table's columns, options, size and health",
    R"(Health is the percentage of the files that `limno optimize --full` would leave alone.

Examples:
  limno info orders
  limno info orders --json | jq .data_files)"};

inline constexpr CommandHelp kHistoryHelp{"history", "List a table's snapshots", R"(Examples:
  limno history orders
  limno history shop.orders --catalog warehouse --json)"};

inline constexpr CommandHelp kOptimizeHelp{
    "optimize", "Compact a table's files; its rows do not change",
    R"(Without --full, only buckets past the table's compaction triggers are compacted.

Examples:
  limno optimize orders
  limno optimize orders --full --memory 1GiB)"};

inline constexpr CommandHelp kTablesHelp{"tables", "List the tables of a catalog", R"(Examples:
  limno tables --catalog warehouse)"};

inline constexpr CommandHelp kOptionsHelp{"options", "List the table options that Limno acts on", R"(Examples:
  limno options | grep compaction)"};

inline constexpr CommandHelp kDemoHelp{"demo", "Load, change, query and compact a generated table, with timings",
                                       R"(It works in a temporary directory, which it removes.

Examples:
  limno demo
  limno demo --rows 5000000 --threads 4)"};

}  // namespace limno::cli
