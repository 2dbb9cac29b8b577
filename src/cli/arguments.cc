#include "cli/arguments.h"

#include <format>
#include <iostream>

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/flags.h"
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
