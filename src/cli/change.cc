// The commands that change a table.
#include <algorithm>
#include <cstdio>

#include "base/text.h"
#include "base/try.h"
#include "cli/describe.h"
#include "cli/load.h"
#include "model/characters.h"

namespace limno::cli {
namespace {

// The change has been made, so a failure to say so must not make a script repeat it.
Status Report(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
  return {};
}

Result<Table> CreateAndReport(const Call& call, const TableDefinition& definition) {
  Table table = LIMNO_TRY(call.CreateTable(definition));
  // Columns that the user spelt out need no repeating.
  const std::string columns = call.schema ? "\n" : ":\n\n" + DescribeColumns(LIMNO_TRY(table.Definition())) + '\n';
  LIMNO_TRY(Report(std::format("Created {} with {}{}", Printable(call.table),
                               Counted(std::ssize(definition.schema), "column"), columns)));
  return table;
}

// Without NOT NULL, which keys get by themselves.
std::vector<std::string> Spell(Schema columns) {
  std::vector<std::string> words;
  for (Field& field : columns) {
    field.type.nullable = true;
    words.push_back(field.name + ' ' + ToString(field.type));
  }
  return words;
}

// `write --create` can be run again and again, but must not let a table pass for one that it is not.
Status CheckSameTable(const Call& call, const TableDefinition& found) {
  const auto differs = [&](std::string_view what, const std::string& has, const std::string& wanted) {
    return Invalid("{} exists, and its {} is {}, not {}", call.table, what, has.empty() ? "not set" : has, wanted);
  };
  const auto check = [&](std::string_view what, const auto& has, const auto& wanted) {
    return wanted.empty() || std::ranges::equal(has, wanted, SameLetters) ? Status()
                                                                          : differs(what, Join(has), Join(wanted));
  };
  LIMNO_TRY(check("primary key", found.primary_key, call.definition.primary_key));
  LIMNO_TRY(check("partitioning", found.partition_by, call.definition.partition_by));
  if (call.schema) LIMNO_TRY(check("schema", Spell(found.schema), Spell(LIMNO_TRY(ParseSchema(*call.schema)))));
  for (const auto& [key, value] : call.definition.options) {
    const std::string has = found.options.contains(key) ? found.options.at(key) : "";
    if (has != value) return differs("option " + key, has, value);
  }
  return {};
}

Result<Table> OpenOrCreate(const Call& call, Load& load) {
  Result<Table> table = call.OpenTable();
  if (table.ok() || table.error().kind != ErrorKind::kNotFound) return table;
  if (!call.create)
    return Fail(ErrorKind::kNotFound, "{}\nTo create it from the files, add --create.", table.error().message);
  table = CreateAndReport(call, LIMNO_TRY(load.Define()));
  return table.ok() || table.error().kind != ErrorKind::kAlreadyExists ? table : call.OpenTable();
}

Status LoadAndReport(const Call& call) {
  const Stopwatch stopwatch;
  Load load(call);
  LIMNO_TRY(load.Find());
  const Table table = LIMNO_TRY(OpenOrCreate(call, load));
  const TableDefinition definition = LIMNO_TRY(table.Definition());
  LIMNO_TRY(CheckSameTable(call, definition));
  const CommitResult commit = LIMNO_TRY(load.WriteTo(table, definition.schema));
  return Report(
      std::format("Wrote {} to {} in {}: {}\n", Counted(load.rows(), "row"), Printable(call.table), stopwatch.text(),
                  commit.snapshot_id ? std::format("snapshot {}", *commit.snapshot_id) : "nothing to commit"));
}

}  // namespace

Status Create(const Call& call) {
  TableDefinition definition = call.definition;
  if (call.schema) {
    definition.schema = LIMNO_TRY(ParseSchema(*call.schema));
  } else {
    Load load(call);
    LIMNO_TRY(load.Find());
    definition.schema = LIMNO_TRY(load.InferSchema());
  }
  LIMNO_TRY(CreateAndReport(call, definition));
  return {};
}

Status Write(const Call& call) {
  Status status = LoadAndReport(call);
  if (status.ok() || status.error().kind == ErrorKind::kCommitUnknown) return status;
  const auto& [kind, message] = status.error();
  const bool about_dates = message.contains("the day or the month may come first");
  return Fail(kind, "{}{}\nNothing was written.", message, about_dates ? ", or pass --date-order" : "");
}

Status Optimize(const Call& call) {
  const Stopwatch stopwatch;
  ProgressBar progress;
  const auto show = [&](int64_t done, int64_t total) {
    progress.Show("Compacting", done, static_cast<double>(done) / static_cast<double>(std::max<int64_t>(total, 1)));
  };
  const OptimizeResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Optimize({.full = call.full, .progress = show}));
  progress.Erase();
  if (!result.snapshot_id)
    return Report(call.full ? "Nothing to compact\n" : "No compaction is due; --full compacts anyway\n");
  return Report(std::format("Compacted {} ({}) into {} ({}) in {}: snapshot {}\n", Counted(result.files_before, "file"),
                            ReadableBytes(result.bytes_before), Grouped(result.files_after),
                            ReadableBytes(result.bytes_after), stopwatch.text(), *result.snapshot_id));
}

}  // namespace limno::cli
