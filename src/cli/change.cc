// The commands that change a table.
#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "cli/describe.h"
#include "cli/load.h"
#include "iceberg/create.h"
#include "limno/catalog.h"
#include "model/change_text.h"
#include "model/characters.h"

namespace limno::cli {
namespace {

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
  if (call.format && !SameLetters(found.format, *call.format)) return differs("format", found.format, *call.format);
  TableDefinition asked = call.definition;
  asked.schema = call.schema ? LIMNO_TRY(ParseSchema(*call.schema)) : found.schema;
  if (found.format == "iceberg" && (call.schema || !asked.partition_by.empty() || !asked.sort_by.empty())) {
    asked.options = {{"format-version", found.options.at("format-version")}};
    asked = LIMNO_TRY(iceberg::AsCreated(asked));
  }
  LIMNO_TRY(check("primary key", found.primary_key, asked.primary_key));
  LIMNO_TRY(check("partitioning", found.partition_by, asked.partition_by));
  LIMNO_TRY(check("sort order", found.sort_by, asked.sort_by));
  LIMNO_TRY(check("schema", Spell(found.schema), Spell(asked.schema)));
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

Status ReportCommit(const Call& call, std::string_view work, const Stopwatch& stopwatch, std::optional<int64_t> id) {
  return Report(std::format("{} {} in {}: {}\n", work, Printable(call.table), stopwatch.text(),
                            id ? std::format("snapshot {}", *id) : "nothing to commit"));
}

Status LoadAndReport(const Call& call) {
  const Stopwatch stopwatch;
  Load load(call);
  LIMNO_TRY(load.Find());
  const Table table = LIMNO_TRY(OpenOrCreate(call, load));
  const TableDefinition definition = LIMNO_TRY(table.Definition());
  LIMNO_TRY(CheckSameTable(call, definition));
  const CommitResult commit = LIMNO_TRY(load.WriteTo(table, definition.schema));
  if (commit.repeated)
    return Report(std::format("Commit {} of {} was made before; nothing was written\n", call.commit.identifier,
                              Printable(call.commit.user)));
  return ReportCommit(call, std::format("Wrote {} to", Counted(load.rows(), "row")), stopwatch, commit.snapshot_id);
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

Status Delete(const Call& call) {
  const Stopwatch stopwatch;
  const Expression filter = LIMNO_TRY(ParseFilter(*call.where));
  const ChangeResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Delete(filter));
  return ReportCommit(call, std::format("Deleted {} from", Counted(result.rows, "row")), stopwatch, result.snapshot_id);
}

Status Update(const Call& call) {
  const Stopwatch stopwatch;
  const Expression filter = LIMNO_TRY(ParseFilter(*call.where));
  std::vector<Assignment> assignments;
  for (const std::string& text : call.assignments) assignments.append_range(LIMNO_TRY(ParseAssignments(text)));
  const ChangeResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Update(filter, assignments));
  return ReportCommit(call, std::format("Updated {} of", Counted(result.rows, "row")), stopwatch, result.snapshot_id);
}

Status Truncate(const Call& call) {
  const Stopwatch stopwatch;
  return ReportCommit(call, "Emptied", stopwatch, LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Truncate()).snapshot_id);
}

Status Rescale(const Call& call) {
  const Stopwatch stopwatch;
  const Expression filter = call.where ? LIMNO_TRY(ParseFilter(*call.where)) : Expression();
  const CommitResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Rescale(call.buckets, filter));
  return ReportCommit(call, "Rescaled", stopwatch, result.snapshot_id);
}

Status Rename(const Call& call) {
  LIMNO_TRY(LIMNO_TRY(Catalog::Open(*call.catalog, call.context)).RenameTable(call.table, call.new_name));
  return Report(std::format("Renamed {} to {}\n", Printable(call.table), Printable(call.new_name)));
}

Status Drop(const Call& call) {
  LIMNO_TRY(LIMNO_TRY(Catalog::Open(*call.catalog, call.context)).DropTable(call.table));
  return Report(std::format("Dropped {}\n", Printable(call.table)));
}

Status Alter(const Call& call) {
  LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Alter(call.changes));
  return Report(std::format("Made {} to {}\n", Counted(std::ssize(call.changes), "change"), Printable(call.table)));
}

}  // namespace limno::cli
