#pragma once

#include <map>
#include <string>
#include <vector>

// A script is a file tests/cases/<topic>/<name>.test. It becomes the test `<topic>.<name>`, and runs on a new table for
// each table format, file format and value of its `vary` lines.
//
//     # A filter must not bring back an overwritten row.
//     vary    bucket 1 4 -1
//     create  id INT, v INT  primary key id
//     write   (1, 10)
//     write   (1, 20)
//     scan    where v = 20
//     ----
//     1, 20
//
// A command starts a line, and goes on over indented lines. The lines between `----` and the next command, comment or
// blank line are what it must print; without them it must succeed and print nothing.
//
//     vary KEY VALUE...     Runs the script with each value of a table option. `format` is the table format: paimon,
//                           iceberg1, iceberg2 or iceberg3. Unless varied, `format` and `file.format` take every value,
//                           but for iceberg1 if a table has a key.
//     on FORMAT COMMAND     Only for formats that start so. Several are joined by commas.
//     create COLUMNS [primary key A, B] [partition by P] [sort by S] [with KEY=VALUE...]
//                           Each `create` starts a new table.
//     write [to BRANCH] [A, B:] ROWS [merging] [by USER IDENTIFIER [watermark MILLIS]]
//                           One commit. A row is `(1, oak, 'a, b', NULL)`, after `+I`, `-U`, `+U`, `-D` or nothing.
//                           Nested values are JSON in quotes. `(1..9, oak)` is nine rows.
//                           `merging` adds the columns that the table lacks. A replayed commit prints `repeated`.
//     overwrite ... [where FILTER]
//     abandon ...           Writes the files, and never commits them.
//     prepare ..., commit   The two halves of a write, for races. `commit` takes the oldest, and removes its files if
//     it fails. truncate, rescale BUCKETS [where FILTER] delete where FILTER update A = VALUE, B = VALUE where FILTER
//                           Both print the number of rows.
//     scan [ordered] [changes] [metadata NAME] [columns A, B] [since N | since tag NAME | since time MILLIS]
//          [snapshot N] [tag NAME] [branch NAME] [as of MILLIS] [limit N] [where FILTER]
//                           Prints the rows, whose order counts only if `ordered`, in Paimon. The table's count, and
//                           its splits read one by one, must agree with them.
//     count ...             The same, but prints the number of rows.
//     files ...             Prints the number of files that this scan would read.
//     lookup [A, B:] KEYS [columns ...]
//                           Keys are written as rows are, and the clauses of a scan follow them.
//     follow [latest] [from N] [consumer NAME] [columns A, B] [branch NAME] [where FILTER]
//                           Starts a follower, in place of the last one. `from` takes its checkpoint.
//     poll [N]              Prints the rows of all of its new plans, or of N at most.
//     acknowledge           Prints its checkpoint, and acknowledges it.
//     alter VERB TEXT; ...  The verbs are the flags of `limno alter`.
//     tag NAME [snapshot N] [for MILLIS], branch ..., drop tag NAME, drop branch NAME, forward BRANCH, rollback N
//     use [BRANCH]          Later commands open this branch, or the main one.
//     optimize [full] [manifests] [dry] [cluster by A, B [hilbert]]
//                           A dry run prints the place, kind and number of files of each task.
//     expire [dry] [keep N] [older MILLIS]
//                           Prints the snapshots and partitions that it removes. `keep` alone means `older 0`; with
//                           neither, the table's options decide.
//     clean [dry] [older MILLIS]
//                           Prints the number of files that it removes.
//     info NAME, NAME       Prints snapshot, stored_rows, partitions, buckets, data_files, delete_files, sorted_runs or
//                           health.
//     history, refs, schema
//     clock MILLIS          Sets the time of later commits and files.
//     set KEY=VALUE         Changes an option; in Paimon as another engine would, with no check.
//
// Scripts number snapshots from 1, whatever their ids.
//
// `error KIND: WORDS ... WORDS` expects a failure of that kind (invalid, not found, unsupported and so on) whose
// message holds each run of words. A command that fails must leave every file as it was.
// At the end, the table must have every file that it refers to, and no other unless a command may have left some.
namespace limno {

struct Command {
  bool AppliesTo(const std::string& format) const;

  int line = 0;
  /// Empty is all.
  std::vector<std::string> formats;
  std::string name;
  std::string arguments;
  std::vector<std::string> expected;
};

using Options = std::map<std::string, std::string>;

struct Script {
  std::vector<Command> commands;
  /// The options of each run.
  std::vector<Options> variants;
};

Script ReadScript(const std::string& path);

}  // namespace limno
