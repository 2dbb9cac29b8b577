#pragma once

#include "cli/arguments.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace limno::cli {

/// Declares every command and its flags. Parsing then fills in `arguments`.
void AddCommands(CLI::App& app, Arguments& arguments);

}  // namespace limno::cli
