#include <clocale>
#include <csignal>

#include "base/try.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace limno::cli {
namespace {

const Context* interruptible = nullptr;
volatile std::sig_atomic_t interruption = 0;

// A second signal of the kind ends the program at once, which a table survives too.
void CancelOnSignals(const Context& context) {
  interruptible = &context;
  struct sigaction cancel{};
  cancel.sa_flags = SA_RESETHAND;
  cancel.sa_handler = [](int signal) {
    interruption = signal;
    interruptible->Cancel();
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup.
    if (std::signal(signal, SIG_IGN) != SIG_IGN) sigaction(signal, &cancel, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int Run(const Arguments& arguments) {
  // Never destroyed, as a signal may come at any time.
  static const Call& call = *new Call{arguments, Context(arguments.resources)};
  CancelOnSignals(call.context);
  const Status status = Catching(ErrorKind::kIo, [&] { return call.command(call); });
  if (!status.ok() && !OutputWasClosed()) Tell("error", status.error().message);
  // Dying of the signal tells a calling script to stop too.
  if (!status.ok() && interruption != 0) std::raise(interruption);
  return status.ok() || OutputWasClosed() ? 0 : 1;
}

}  // namespace
}  // namespace limno::cli

int main(int count, char** words) {
  // For the widths of characters. All text is UTF-8, whatever the user's locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  const auto parsed = limno::cli::ParseArguments(count, words);
  const int* exit_code = std::get_if<int>(&parsed);
  return exit_code != nullptr ? *exit_code : limno::cli::Run(std::get<limno::cli::Arguments>(parsed));
}
