#include "cases/script.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/text.h"
#include "base/try.h"

namespace limno {
namespace {

constexpr std::array<std::string_view, 12> kCommands = {"vary",  "create",   "write", "overwrite", "scan",  "count",
                                                        "files", "optimize", "info",  "history",   "clock", "set"};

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
      commands.push_back({.line = number, .name = word, .arguments = std::string(Trim(line.substr(word.size())))});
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

}  // namespace

Script ReadScript(const std::string& path) {
  Script script{.variants = {Options()}};
  std::map<std::string, std::vector<std::string>> varied = {{"format", {"paimon"}},
                                                            {"file.format", {"parquet", "orc", "avro"}}};
  for (Command& command : ReadCommands(path)) {
    if (command.name == "vary") {
      const std::vector<std::string> words = SplitList(command.arguments, ' ');
      varied[words.front()].assign(words.begin() + 1, words.end());
    } else {
      script.commands.push_back(std::move(command));
    }
  }
  for (const auto& [key, values] : varied) {
    std::vector<Options> variants;
    for (const std::string& value : values) {
      for (const Options& variant : script.variants) variants.emplace_back(variant)[key] = value;
    }
    script.variants = std::move(variants);
  }
  return script;
}

}  // namespace limno
