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
//     vary KEY VALUE...     Runs the script with each value of a table option. `format` is the table format. Unless
//                           varied, `format` and `file.format` take every value that Limno has.
//     create COLUMNS [primary key A, B] [partition by P] [with KEY=VALUE...]
//                           Each `create` starts a new table.
//     write [A, B:] ROWS    One commit. A row is `(1, oak, 'a, b', NULL)`, after `+I`, `-U`, `+U`, `-D` or nothing.
//                           Nested values are JSON in quotes.
//     overwrite [A, B:] ROWS
//     scan [ordered] [columns A, B] [snapshot ID] [tag NAME] [as of MILLIS] [limit N] [where FILTER]
//                           Prints the rows, whose order counts only if `ordered`. The table's count, and its splits
//                           read one by one, must agree with them.
//     count ...             The same, but prints the number of rows.
//     files ...             Prints the number of files that this scan would read.
//     optimize [full]
//     info NAME, NAME       Prints snapshot, stored_rows, partitions, buckets, data_files, sorted_runs or health.
//     history               Prints the id and kind of each snapshot.
//     clock MILLIS          Sets the time of later commits.
//     set KEY=VALUE         Changes an option as another engine would, with no check.
//
// `error KIND: WORDS ... WORDS` expects a failure of that kind (invalid, not found, unsupported and so on) whose
// message holds each run of words. A command that fails must leave every file as it was.
namespace limno {

struct Command {
  int line = 0;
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
