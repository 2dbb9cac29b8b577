#pragma once

#include <string_view>

namespace limno::cli {

struct CommandHelp {
  std::string_view name;
  std::string_view summary;
  std::string_view details;
};

inline constexpr CommandHelp kProgramHelp{"limno",
                                          "Limno writes, queries and compacts Apache Paimon and Iceberg tables.",
                                          R"(Examples:
  limno write orders orders.csv --create --primary-key id
  limno scan orders --where "total > 100" --limit 10
  limno demo

`limno COMMAND --help` says more. The exit code is 0 for success, 1 for failure and 2 for wrong usage.)"};

inline constexpr CommandHelp kCreateHelp{"create", "Create an empty table", R"(Examples:
  limno create orders --schema 'id BIGINT, total DECIMAL(10, 2), day DATE' --primary-key id
  limno create events --like events.parquet --partition-by day --option file.format=orc
  limno create clicks --format iceberg --like clicks.csv --partition-by 'day(at),bucket(16,user)' --sort-by at)"};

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
  limno scan 'orders$files' --columns file_path,record_count
  limno scan orders --changes --since 5183025930161183744
  limno scan orders --output parquet > orders.parquet)"};

inline constexpr CommandHelp kCountHelp{"count", "Print the number of rows", R"(Examples:
  limno count orders --where "total > 100"
  limno count orders --as-of '2026-01-01 09:00+01:00')"};

inline constexpr CommandHelp kLookupHelp{"lookup", "Print the rows whose primary keys are in a file", R"(Examples:
  limno lookup orders ids.csv
  printf 'id\n7\n9\n' | limno lookup orders - --columns id,total --output jsonl)"};

inline constexpr CommandHelp kTailHelp{
    "tail", "Print a table's rows, and then its changes as they are committed",
    R"(With --consumer, the table remembers how far the output has got, and keeps the later snapshots.

Examples:
  limno tail orders --from-latest
  limno tail orders --consumer audit --once --output jsonl >> audit.jsonl)"};

inline constexpr CommandHelp kTruncateHelp{"truncate", "Remove all rows, in one commit", R"(Examples:
  limno truncate orders)"};

inline constexpr CommandHelp kRescaleHelp{"rescale", "Spread a Paimon table's rows over another number of buckets",
                                          R"(Examples:
  limno rescale orders --buckets 16
  limno rescale orders --buckets 64 --where "day = '2026-11-27'")"};

inline constexpr CommandHelp kRenameHelp{"rename", "Rename a table of a catalog", R"(Examples:
  limno rename shop.orders shop.old_orders --catalog warehouse)"};

inline constexpr CommandHelp kDropHelp{"drop", "Remove a table of a catalog, with its files and history", R"(Examples:
  limno drop shop.old_orders --catalog warehouse)"};

inline constexpr CommandHelp kDeleteHelp{"delete", "Delete the rows that match a filter, in one commit", R"(Examples:
  limno delete orders --where "status = 'void'"
  limno delete orders --where true)"};

inline constexpr CommandHelp kUpdateHelp{"update", "Set columns of the rows that match a filter, in one commit",
                                         R"(Examples:
  limno update orders --set "status='paid'" --where "id = 7"
  limno update orders --set total=0 note=NULL --where "total < 0")"};

inline constexpr CommandHelp kAlterHelp{
    "alter", "Change a table's columns, partitioning, sort order or options",
    R"(The changes are made in the order given, all or none. No data file is rewritten. A nested field is named by its
path, such as address.city.

Examples:
  limno alter orders --add 'note STRING' --rename total=amount --retype 'id BIGINT'
  limno alter orders --partition-by 'month(day)' --set write.delete.mode=merge-on-read)"};

inline constexpr CommandHelp kInfoHelp{
    "info", "Show a table's columns, options, size and health",
    R"(Health runs from 0 to 100, at which `limno optimize --full` has nothing to gain.

Examples:
  limno info orders
  limno info orders --json | jq .data_files)"};

inline constexpr CommandHelp kHistoryHelp{"history", "List a table's snapshots", R"(Examples:
  limno history orders
  limno history shop.orders --catalog warehouse --json)"};

inline constexpr CommandHelp kTagHelp{"tag", "List, create or drop tags, which name snapshots", R"(Examples:
  limno tag orders
  limno tag orders year-end --max-age 365d
  limno tag orders year-end --drop)"};

inline constexpr CommandHelp kBranchHelp{"branch", "List, create, drop or fast-forward branches", R"(Examples:
  limno branch orders audit
  limno write orders new.csv --branch audit
  limno branch orders audit --fast-forward)"};

inline constexpr CommandHelp kRollbackHelp{"rollback", "Make an earlier snapshot the latest again", R"(Examples:
  limno rollback orders --snapshot 5183025930161183744)"};

inline constexpr CommandHelp kOptimizeHelp{
    "optimize", "Compact a table's files; its rows do not change",
    R"(Without --full, only buckets and partitions past the table's triggers are compacted.

Examples:
  limno optimize orders
  limno optimize orders --full --memory 1GiB
  limno optimize orders --dry-run
  limno optimize clicks --cluster-by user,page --curve hilbert --verify)"};

inline constexpr CommandHelp kExpireHelp{
    "expire", "Remove old snapshots, and the files that only they need",
    R"(A snapshot goes only if both limits allow it. A limit that is not given comes from the table's options.
Snapshots that a tag or a branch needs stay.

Examples:
  limno expire orders --older-than 7d --dry-run
  limno expire orders --keep-last 10 --older-than 0)"};

inline constexpr CommandHelp kCleanHelp{
    "clean", "Remove old files that no snapshot refers to",
    R"(Such files are left by writers that crashed. Younger ones may belong to a write that is still running.

Examples:
  limno clean orders --dry-run
  limno clean orders --older-than 7d)"};

inline constexpr CommandHelp kTablesHelp{"tables", "List the tables of a catalog", R"(Examples:
  limno tables --catalog warehouse)"};

inline constexpr CommandHelp kOptionsHelp{"options", "List the table options that Limno acts on", R"(Examples:
  limno options | grep compaction
  limno options --format iceberg)"};

inline constexpr CommandHelp kDemoHelp{"demo", "Load, change, query and compact a generated table, with timings",
                                       R"(It works in a temporary directory, which it removes.

Examples:
  limno demo
  limno demo --rows 5000000 --threads 4)"};

}  // namespace limno::cli
