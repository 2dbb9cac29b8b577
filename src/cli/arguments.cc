#include "cli/arguments.h"

#include <iostream>

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "base/try.h"
#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/help.h"
#include "cli/terminal.h"

namespace limno::cli {
namespace {

constexpr int kWrongUsage = 2;

// Leaves out CLI11's notes on what each option needs and excludes, which the errors tell.
class PlainHelp final : public CLI::Formatter {
 public:
  PlainHelp() {
    column_width(30);
    right_column_width(70);
    long_option_alignment_ratio(0.23F);
    enable_footer_formatting(false);
    label("SUBCOMMAND", "COMMAND");
    label("POSITIONALS", "Arguments");
  }

  std::string make_description(const CLI::App* app) const override { return app->get_description() + '\n'; }
  std::string make_usage(const CLI::App* app, std::string name) const override {
    return std::format("\nUsage: {}\n", Trim(Formatter::make_usage(app, name)));
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_positional() || option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

// Adds an option whose text `parse` turns into `target`, or into an error.
template <typename Target, typename Parse>
CLI::Option* AddParsed(CLI::App& command, const std::string& name, const std::string& value_name, Target& target,
                       Parse parse, const std::string& help) {
  const auto store = [&target, parse, name](const std::string& text) {
    auto parsed = parse(text);
    if (!parsed.ok()) throw CLI::ValidationError(name, parsed.error().message);
    target = *std::move(parsed);
  };
  return command.add_option_function<std::string>(name, store, help)->type_name(value_name);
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

std::vector<CLI::Option*> AddDefinition(CLI::App& command, Arguments& arguments) {
  TableDefinition& table = arguments.definition;
  const auto store_options = [&table](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const size_t sign = pair.find('=');
      if (sign == 0 || sign == pair.npos) throw CLI::ValidationError("--option", '"' + pair + "\" is not KEY=VALUE");
      table.options[std::string(Trim(pair.substr(0, sign)))] = pair.substr(sign + 1);
    }
  };
  return {
      command.add_option("--schema", arguments.schema, "Columns in SQL: 'id BIGINT, name STRING'")
          ->type_name("COLUMNS"),
      AddParsed(command, "--primary-key", "A,B", table.primary_key, ParseNames,
                "Keep one row for each value of these columns"),
      AddParsed(command, "--partition-by", "A,B", table.partition_by, ParseNames,
                "Store rows in folders by these columns"),
      command
          .add_option_function<std::vector<std::string>>("--option", store_options,
                                                         "A table option; see `limno options`")
          ->type_name("KEY=VALUE")
          ->allow_extra_args(false),
      command.add_option("--format", table.format, "The table format: paimon")->type_name("NAME"),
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
  command
      .add_option("FILE", arguments.files, "Files, folders or globs; - is standard input")

      ->required();
  command.add_flag("--overwrite", arguments.write.overwrite,
                   "Replace the table, or the partitions that the rows fall in");
  command.add_option("--row-kind", arguments.write.row_kind_column, "An input column of +I, -U, +U or -D")
      ->type_name("COLUMN");
  AddInput(command, arguments.input);
  CLI::Option* create = command.add_flag("--create", arguments.create, "Create the table if it is missing");
  for (CLI::Option* option : AddDefinition(command, arguments)) option->needs(create)->group("With --create");
}

void AddCount(CLI::App& command, Arguments& arguments) {
  ScanOptions& scan = arguments.scan;
  AddTable(command, arguments);
  command.add_option("--where", arguments.where, "A filter in the syntax of SQL's WHERE")->type_name("EXPR");
  CLI::Option* snapshot =
      AddParsed(command, "--snapshot", "ID", scan.snapshot, ParseInteger, "Read this snapshot; see `limno history`");
  CLI::Option* tag = command.add_option("--tag", scan.tag, "Read the snapshot that has this tag")->type_name("NAME");
  AddParsed(command, "--as-of", "TIME", scan.as_of_millis, ParseInstant,
            "Read the table as it was then (default zone: UTC)")
      ->excludes(snapshot, tag->excludes(snapshot));
}

void AddScan(CLI::App& command, Arguments& arguments) {
  AddParsed(command, "--columns", "A,B", arguments.scan.columns, ParseNames, "Only these columns, in this order");
  AddCount(command, arguments);
  AddParsed(command, "--limit", "N", arguments.scan.limit, Between(0), "At most this many rows");
  command.add_flag("--ordered", arguments.scan.ordered, "In a repeatable order: by key within each bucket");
  AddParsed(command, "--output", "FORMAT", arguments.output, ParseOutput,
            "table (default), csv, jsonl, parquet, arrow or none");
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
  for (CLI::App* command : {&add(kInfoHelp, Info), &add(kHistoryHelp, History)}) {
    AddTable(*command, arguments);
    command->add_flag("--json", arguments.json, "Print JSON");
  }
  CLI::App& optimize = add(kOptimizeHelp, Optimize);
  AddTable(optimize, arguments);
  optimize.add_flag("--full", arguments.full, "Compact all that can be compacted");
  add(kTablesHelp, Tables).parse_complete_callback([&app, &arguments] {
    if (!arguments.catalog && app.count("--catalog") == 0) throw CLI::RequiredError("--catalog");
  });
  add(kOptionsHelp, Options);
  AddParsed(add(kDemoHelp, Demo), "--rows", "N", arguments.demo_rows, Between(100, INT32_MAX),
            "Orders to generate (default: 1000000)");
  for (CLI::App* command : app.get_subcommands({})) AddResources(*command, arguments);
  AddResources(app, arguments);
}

// Of the words that nothing took, the first is most likely a slip.
std::string Explain(const CLI::App& app, const CLI::App& command, const CLI::ParseError& error) {
  const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
  if (extras.empty()) return error.what();
  const std::string word = extras[0].substr(0, extras[0].find('='));
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
    return std::format("there is no option {}{}", word, DidYouMean(word, known));
  }
  if (&command != &app)
    return std::format("\"{}\" is one argument too many; put a value with spaces in quotes", extras[0]);
  for (const CLI::App* other : app.get_subcommands({})) known.push_back(other->get_name());
  return std::format("there is no command \"{}\"{}", word, DidYouMean(word, known));
}

}  // namespace

std::variant<Arguments, int> ParseArguments(int count, char** words) {
  Arguments arguments;
  CLI::App app(std::string(kProgramHelp.summary), std::string(kProgramHelp.name));
  app.formatter(std::make_shared<PlainHelp>());
  app.option_defaults()->group("Options");
  app.set_help_flag("-h,--help", "Print this help");
  AddCommands(app, arguments);
  app.set_version_flag("--version", "limno " LIMNO_VERSION, "Print the version");
  app.footer(std::string(kProgramHelp.details))->require_subcommand(1);
  try {
    app.parse(count, words);
    return arguments;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
    const std::string name = &command == &app ? "limno" : "limno " + command.get_name();
    if (count > 1) {
      Tell("error", std::format("{}\nSee `{} --help`.", Explain(app, command, error), name));
    } else {
      std::cerr << app.help();
    }
    return kWrongUsage;
  }
}

}  // namespace limno::cli
