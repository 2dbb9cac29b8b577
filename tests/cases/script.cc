#include "cases/script.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/text.h"
#include "base/try.h"

namespace limno {
namespace {

const std::vector<std::string> kCommands = SplitList(
    "vary on create write overwrite delete update scan count files alter tag branch drop forward rollback optimize "
    "expire info history refs schema clock set truncate lookup rescale follow poll acknowledge clean abandon use "
    "prepare commit",
    ' ');

Command ParseCommand(int number, std::string_view text) {
  const auto take_word = [&] {
    const std::string word(text.substr(0, text.find(' ')));
    text = Trim(text.substr(word.size()));
    return word;
  };
  Command command{.line = number, .name = take_word()};
  if (command.name == "on") {
    command.formats = SplitList(take_word());
    command.name = take_word();
  }
  command.arguments = text;
  return command;
}

std::vector<Command> ReadCommands(const std::string& path) {
  std::vector<Command> commands;
  std::ifstream file(path);
  bool in_output = false;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    const std::string word = line.substr(0, line.find(' '));
    if (line.empty() || line.starts_with('#')) {
      in_output = false;
    } else if (std::ranges::contains(kCommands, word)) {
      commands.push_back(ParseCommand(number, line));
      in_output = false;
    } else if (in_output) {
      commands.back().expected.push_back(line);
    } else if (!commands.empty() && line == "----") {
      in_output = true;
    } else if (!commands.empty() && word.empty()) {
      commands.back().arguments.append(" ").append(Trim(line));
    } else {
      throw std::runtime_error(Invalid("{}:{}: unknown command {}", path, number, word).message);
    }
  }
  return commands;
}

// Of two lines that vary one key, the later counts.
std::vector<Options> VariantsOf(const std::string& format, const std::vector<Command>& variations) {
  std::map<std::string, std::vector<std::string>> varied;
  for (const Command& command : variations) {
    const std::vector<std::string> words = SplitList(command.arguments, ' ');
    if (command.AppliesTo(format)) varied[words.front()].assign(words.begin() + 1, words.end());
  }
  std::vector<Options> variants = {Options{{"format", format}}};
  for (const auto& [key, values] : varied) {
    for (const Options& variant : std::exchange(variants, {})) {
      for (const std::string& value : values) variants.emplace_back(variant)[key] = value;
    }
  }
  return variants;
}

}  // namespace

bool Command::AppliesTo(const std::string& format) const {
  return formats.empty() ||
         std::ranges::any_of(formats, [&](const std::string& start) { return format.starts_with(start); });
}

Script ReadScript(const std::string& path) {
  Script script;
  std::vector<Command> variations = {{.arguments = "file.format parquet orc avro"}};
  std::vector<std::string> formats = {"paimon", "iceberg1", "iceberg2", "iceberg3"};
  for (Command& command : ReadCommands(path)) {
    if (command.name != "vary") {
      // Upserts need delete files.
      if (command.arguments.contains("primary key") && command.expected.empty() && command.AppliesTo("iceberg1")) {
        std::erase(formats, "iceberg1");
      }
      script.commands.push_back(std::move(command));
    } else if (command.arguments.starts_with("format ")) {
      formats = SplitList(command.arguments.substr(command.arguments.find(' ')), ' ');
    } else {
      variations.push_back(std::move(command));
    }
  }
  for (const std::string& format : formats) script.variants.append_range(VariantsOf(format, variations));
  return script;
}

}  // namespace limno
