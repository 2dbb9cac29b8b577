#include "cli/flags.h"

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "base/try.h"
#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/help.h"
#include "model/change_text.h"
#include "model/variant/path.h"

namespace limno::cli {
namespace {

// Adds an option whose text goes to `take`, which may refuse it.
CLI::Option* AddTaken(CLI::App& command, const std::string& name, std::string_view value_name,
                      const std::function<Status(const std::string&)>& take, std::string_view help) {
  const auto call = [take, name](const std::string& text) {
    if (const Status status = take(text); !status.ok()) throw CLI::ValidationError(name, status.error().message);
  };
  return command.add_option_function<std::string>(name, call, std::string(help))->type_name(std::string(value_name));
}

// Adds an option whose text `parse` turns into `target`, or into an error.
template <typename Target, typename Parse>
CLI::Option* AddParsed(CLI::App& command, const std::string& name, std::string_view value_name, Target& target,
                       Parse parse, std::string_view help) {
  const auto store = [&target, parse](const std::string& text) -> Status {
    target = LIMNO_TRY(parse(text));
    return {};
  };
  return AddTaken(command, name, value_name, store, help);
}

// The same for an option that can be repeated. Options that share `targets` keep their order in it.
template <typename Target, typename Parse>
CLI::Option* AddEach(CLI::App& command, const std::string& name, std::string_view value_name,
                     std::vector<Target>& targets, Parse parse, std::string_view help) {
  const auto store = [&targets, parse](const std::string& text) -> Status {
    targets.push_back(LIMNO_TRY(parse(text)));
    return {};
  };
  return AddTaken(command, name, value_name, store, help)->trigger_on_parse();
}

auto Between(int64_t least, int64_t most = INT64_MAX) {
  return [=](const std::string& text) -> Result<int64_t> {
    const int64_t number = LIMNO_TRY(ParseInteger(text));
    if (number < least) return Invalid("{} is less than {}", number, least);
    if (number > most) return Invalid("{} is more than {}", number, most);
    return number;
  };
}

void AddTable(CLI::App& command, Arguments& arguments) {
  command.add_option("TABLE", arguments.table, "A directory, or db.table with --catalog")->required();
}

void AddTableToRead(CLI::App& command, Arguments& arguments) {
  AddTable(command, arguments);
  command.add_flag("--relocate", arguments.open.relocate, "Read an Iceberg table that was copied from elsewhere");
}

CLI::Option* AddWhere(CLI::App& command, Arguments& arguments) {
  return command.add_option("--where", arguments.where, "A filter in the syntax of SQL's WHERE")->type_name("EXPR");
}

CLI::Option* AddFormat(CLI::App& command, Arguments& arguments) {
  return command.add_option("--format", arguments.format, "The table format: paimon (default) or iceberg")
      ->type_name("NAME");
}

std::vector<CLI::Option*> AddDefinition(CLI::App& command, Arguments& arguments) {
  TableDefinition& table = arguments.definition;
  const auto store_option = [&table](const std::string& pair) -> Status {
    const SetOption option = LIMNO_TRY(ParseSetOption(pair));
    table.options[option.key] = *option.value;
    return {};
  };
  return {
      command.add_option("--schema", arguments.schema, "Columns in SQL: 'id BIGINT, name STRING'")
          ->type_name("COLUMNS"),
      AddParsed(command, "--primary-key", "A,B", table.primary_key, ParseNames,
                "Keep one row for each value of these columns"),
      AddParsed(command, "--partition-by", "A,B", table.partition_by, ParseTerms,
                "Store rows in folders by these; Iceberg takes day(c), bucket(16, c)..."),
      AddParsed(command, "--sort-by", "A,B", table.sort_by, ParseTerms, "Iceberg: sort each file, as in 'a,b DESC'"),
      AddTaken(command, "--option", "KEY=VALUE", store_option, "A table option; see `limno options`")
          ->trigger_on_parse(),
      AddFormat(command, arguments),
  };
}

void AddInput(CLI::App& command, InputOptions& input) {
  AddParsed(command, "--input-format", "NAME", input.format, ParseInput,
            "csv, tsv, jsonl, parquet, orc or arrow (default: detected)");
  AddParsed(command, "--delimiter", "CHAR", input.delimiter, ParseDelimiter,
            "What separates CSV values (default: detected)");
  AddParsed(command, "--date-order", "ORDER", input.date_order, ParseDateOrder, "How to read 01/02/2024: dmy or mdy");
  command.add_flag("--ignore-extra-columns", input.ignore_extra_columns, "Leave out columns that the table lacks");
}

void AddCreate(CLI::App& command, Arguments& arguments) {
  AddTable(command, arguments);
  CLI::Option* schema = AddDefinition(command, arguments).front();
  CLI::Option* like =
      command.add_option("--like", arguments.files, "Take the columns from a data file, folder or glob");
  like->type_name("FILE")->allow_extra_args(false)->excludes(schema);
  AddInput(command, arguments.input);
  command.parse_complete_callback([schema, like] {
    if (!*schema && !*like) throw CLI::RequiredError("--schema or --like");
  });
}

void AddWrite(CLI::App& command, Arguments& arguments) {
  AddTable(command, arguments);
  command.add_option("FILE", arguments.files, "Files, folders or globs; - is standard input")->required();
  command.add_flag("--overwrite", arguments.write.overwrite,
                   "Replace the table, or the partitions that the rows fall in");
  const auto overwrite_where = [&arguments](const std::string& text) -> Status {
    arguments.write.overwrite = true;
    arguments.write.overwrite_where = LIMNO_TRY(ParseFilter(text));
    return {};
  };
  AddTaken(command, "--overwrite-where", "EXPR", overwrite_where, "Replace the partitions that match");
  command.add_flag("--merge-schema", arguments.write.merge_schema, "Add and widen columns as the files do");
  CLI::Option* user =
      command.add_option("--commit-user", arguments.commit.user, "The name of a stream of commits")->type_name("NAME");
  AddParsed(command, "--commit-id", "N", arguments.commit.identifier, Between(0, INT64_MAX - 1),
            "Commit only if this is above that stream's last")
      ->needs(user);
  user->needs("--commit-id");
  command.add_option("--row-kind", arguments.write.row_kind_column, "An input column of +I, -U, +U or -D")
      ->type_name("COLUMN");
  command.add_option("--branch", arguments.write.branch, "Commit to this branch")->type_name("NAME");
  AddInput(command, arguments.input);
  CLI::Option* create = command.add_flag("--create", arguments.create, "Create the table if it is missing");
  for (CLI::Option* option : AddDefinition(command, arguments)) option->needs(create)->group("With --create");
}

void AddCount(CLI::App& command, Arguments& arguments) {
  ScanOptions& scan = arguments.scan;
  AddTableToRead(command, arguments);
  AddWhere(command, arguments);
  AddEach(command, "--extract", "'NAME TYPE = A.B'", scan.extracts, ParseExtract, "A column from inside a VARIANT");
  CLI::Option* snapshot =
      AddParsed(command, "--snapshot", "ID", scan.snapshot, ParseInteger, "Read this snapshot; see `limno history`");
  CLI::Option* tag = command.add_option("--tag", scan.tag, "Read the snapshot that has this tag")->type_name("NAME");
  CLI::Option* as_of = AddParsed(command, "--as-of", "TIME", scan.as_of_millis, ParseInstant,
                                 "Read the table as it was then (default zone: UTC)")
                           ->excludes(snapshot, tag->excludes(snapshot));
  command.add_option("--branch", scan.branch, "Read this branch")->type_name("NAME")->excludes(snapshot, tag, as_of);
  CLI::Option* since = AddParsed(command, "--since", "ID", scan.since_snapshot, ParseInteger,
                                 "Only the rows that were written after this snapshot");
  CLI::Option* since_tag =
      command.add_option("--since-tag", scan.since_tag, "The same after a tag")->type_name("NAME")->excludes(since);
  AddParsed(command, "--since-time", "TIME", scan.since_millis, ParseInstant, "The same after a time")
      ->excludes(since, since_tag);
  CLI::Option* changes = command.add_flag("--changes", scan.changes, "What each commit did to the rows");
  command.add_option("--metadata", scan.metadata_table, "A table about the table, such as snapshots or files")
      ->type_name("NAME")
      ->excludes(changes);
}

void AddOutput(CLI::App& command, Arguments& arguments) {
  AddParsed(command, "--columns", "A,B", arguments.scan.columns, ParseNames, "Only these columns, in this order");
  AddParsed(command, "--output", "FORMAT", arguments.output, ParseOutput,
            "table (default), csv, jsonl, parquet, arrow or none");
}

void AddLookup(CLI::App& command, Arguments& arguments) {
  AddTableToRead(command, arguments);
  command.add_option("FILE", arguments.files, "Files with the key's columns; - is standard input")->required();
  AddInput(command, arguments.input);
  AddOutput(command, arguments);
}

void AddTail(CLI::App& command, Arguments& arguments) {
  FollowOptions& follow = arguments.follow;
  AddTableToRead(command, arguments);
  AddWhere(command, arguments);
  AddOutput(command, arguments);
  command.add_option("--branch", follow.branch, "Follow this branch")->type_name("NAME");
  command.add_flag_callback(
      "--from-latest", [&follow] { follow.existing_rows = false; }, "Leave out the rows that the table has now");
  AddParsed(command, "--checkpoint", "N", follow.checkpoint, ParseInteger, "Continue where an earlier run ended");
  command.add_option("--consumer", follow.consumer, "Paimon: keep the checkpoint in the table, under this name")
      ->type_name("NAME");
  command.add_flag("--once", arguments.once, "End when there is nothing new");
}

void AddScan(CLI::App& command, Arguments& arguments) {
  AddOutput(command, arguments);
  AddCount(command, arguments);
  AddParsed(command, "--limit", "N", arguments.scan.limit, Between(0), "At most this many rows");
  command.add_flag("--ordered", arguments.scan.ordered, "In a repeatable order; in Paimon, by key within each bucket");
}

void AddUpdate(CLI::App& command, Arguments& arguments) {
  AddTable(command, arguments);
  command.add_option("--set", arguments.assignments, "A column and its new value, in SQL: \"status='paid'\"")
      ->type_name("A=VALUE...")
      ->required();
  AddWhere(command, arguments)->required();
}

void AddAlter(CLI::App& command, Arguments& arguments) {
  AddTable(command, arguments);
  for (const ChangeSyntax& syntax : ChangeSyntaxes()) {
    AddEach(command, "--" + std::string(syntax.verb), syntax.operand, arguments.changes, syntax.parse, syntax.help);
  }
  command.parse_complete_callback([&arguments] {
    if (arguments.changes.empty()) throw CLI::RequiredError("A change, such as --add or --set,");
  });
}

void AddRef(CLI::App& command, Arguments& arguments, Ref::Kind kind) {
  AddTable(command, arguments);
  CLI::Option* name = command.add_option("NAME", arguments.ref_name, "The one to create. Without it, all are listed");
  command.add_flag("--json", arguments.json, "List them in JSON")->excludes(name);
  CLI::Option* snapshot =
      AddParsed(command, "--snapshot", "ID", arguments.snapshot, ParseInteger, "Where it starts (default: the latest)");
  CLI::Option* age = AddParsed(command, "--max-age", "AGE", arguments.max_age_millis, ParseAge,
                               "`limno expire` drops it once its snapshot is this old");
  CLI::Option* drop = command.add_flag("--drop", arguments.drop, "Drop it instead");
  drop->needs(name)->excludes(snapshot->needs(name), age->needs(name));
  if (kind == Ref::Kind::kTag) return;
  command.add_flag("--fast-forward", arguments.fast_forward, "Move main forward to its head instead")
      ->needs(name)
      ->excludes(snapshot, age, drop);
}

void AddOptimize(CLI::App& command, Arguments& arguments) {
  OptimizeOptions& options = arguments.optimize;
  AddTable(command, arguments);
  command.add_flag("--full", options.full, "Compact all that can be compacted");
  CLI::Option* cluster = AddParsed(command, "--cluster-by", "A,B", options.cluster_by, ParseNames,
                                   "Rewrite all files, so that filters on these columns skip most");
  AddParsed(command, "--curve", "NAME", options.curve, ParseCurve, "zorder (default) or hilbert")->needs(cluster);
  command.add_flag("--manifests", options.rewrite_manifests, "Also rewrite the manifests into few");
  command.add_flag("--verify", options.verify, "Compare the new files with the old before committing");
  command.add_flag("--dry-run", arguments.dry_run, "Only show what would be done, and why");
}

void AddRemoval(CLI::App& command, Arguments& arguments, std::string_view age_help) {
  AddTable(command, arguments);
  AddParsed(command, "--older-than", "AGE", arguments.older_than_millis, ParseAge, age_help);
  command.add_flag("--dry-run", arguments.dry_run, "Only list what would be removed");
}

void AddResources(CLI::App& app, Arguments& arguments) {
  constexpr int kMostThreads = 1024;
  for (CLI::Option* option : {
           app.add_option("--catalog", arguments.catalog, "A warehouse directory, so that TABLE is db.table")
               ->type_name("DIR"),
           AddParsed(app, "--threads", "N", arguments.resources.threads, Between(1, kMostThreads),
                     "Threads to work on (default: every core)"),
           AddParsed(app, "--memory", "SIZE", arguments.resources.memory_limit, ParseMemory,
                     "Spill to disk beyond this (default: a quarter of RAM)"),
       }) {
    option->group("For every command");
  }
}

}  // namespace

void AddCommands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const CommandHelp& help, decltype(Arguments::command) run) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(std::string(help.name), std::string(help.summary));
    command.footer(std::string(help.details))->group("Commands")->get_help_ptr()->group("Options");
    command.preparse_callback([&arguments, run](size_t) { arguments.command = run; });
    return command;
  };
  AddCreate(add(kCreateHelp, Create), arguments);
  AddWrite(add(kWriteHelp, Write), arguments);
  AddScan(add(kScanHelp, Scan), arguments);
  AddCount(add(kCountHelp, Count), arguments);
  AddLookup(add(kLookupHelp, Lookup), arguments);
  AddTail(add(kTailHelp, Tail), arguments);
  CLI::App& deletion = add(kDeleteHelp, Delete);
  AddTable(deletion, arguments);
  AddWhere(deletion, arguments)->required();
  AddUpdate(add(kUpdateHelp, Update), arguments);
  AddTable(add(kTruncateHelp, Truncate), arguments);
  AddAlter(add(kAlterHelp, Alter), arguments);
  CLI::App& rescale = add(kRescaleHelp, Rescale);
  AddTable(rescale, arguments);
  AddParsed(rescale, "--buckets", "N", arguments.buckets, Between(1, INT32_MAX), "Buckets in each partition")
      ->required();
  AddWhere(rescale, arguments)->description("Only the partitions that match");
  for (CLI::App* command : {&add(kInfoHelp, Info), &add(kHistoryHelp, History)}) {
    AddTableToRead(*command, arguments);
    command->add_flag("--json", arguments.json, "Print JSON");
  }
  AddRef(add(kTagHelp, Tag), arguments, Ref::Kind::kTag);
  AddRef(add(kBranchHelp, Branch), arguments, Ref::Kind::kBranch);
  CLI::App& rollback = add(kRollbackHelp, Rollback);
  AddTable(rollback, arguments);
  AddParsed(rollback, "--snapshot", "ID", arguments.snapshot, ParseInteger, "See `limno history`")->required();
  AddOptimize(add(kOptimizeHelp, Optimize), arguments);
  CLI::App& expire = add(kExpireHelp, Expire);
  AddParsed(expire, "--keep-last", "N", arguments.keep_last, Between(1), "Keep at least this many of each branch");
  AddRemoval(expire, arguments, "Only those replaced longer ago, such as 7d");
  AddRemoval(add(kCleanHelp, Clean), arguments, "Only files older than this (default: 3d)");
  const auto require_catalog = [&app, &arguments] {
    if (!arguments.catalog && app.count("--catalog") == 0) throw CLI::RequiredError("--catalog");
  };
  add(kTablesHelp, Tables).parse_complete_callback(require_catalog);
  CLI::App& rename = *add(kRenameHelp, Rename).parse_complete_callback(require_catalog);
  AddTable(rename, arguments);
  rename.add_option("NAME", arguments.new_name, "The new db.table")->required();
  AddTable(*add(kDropHelp, Drop).parse_complete_callback(require_catalog), arguments);
  CLI::App& options = add(kOptionsHelp, Options);
  AddFormat(options, arguments);
  options.add_flag("--json", arguments.json, "Print JSON, with the options that are harmless or refused too");
  AddParsed(add(kDemoHelp, Demo), "--rows", "N", arguments.demo_rows, Between(100, INT32_MAX),
            "Orders to generate (default: 1000000)");
  for (const CommandHelp* help : {&kDeleteHelp, &kUpdateHelp, &kTruncateHelp, &kAlterHelp, &kOptimizeHelp, &kExpireHelp,
                                  &kTagHelp, &kInfoHelp, &kHistoryHelp}) {
    app.get_subcommand(std::string(help->name))
        ->add_option("--branch", arguments.open.branch, "Work on this branch")
        ->type_name("NAME");
  }
  for (CLI::App* command : app.get_subcommands({})) AddResources(*command, arguments);
  AddResources(app, arguments);
}

}  // namespace limno::cli
