#include "cli/terminal.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <cuchar>
#include <cwchar>
#include <ranges>

#include <poll.h>
#include <unistd.h>

#include "base/text.h"
#include "base/try.h"
#include "model/characters.h"

namespace limno::cli {
namespace {

constexpr double kSecondsPerFrame = 0.1;

bool output_was_closed = false;

struct Character {
  char32_t code = 0;
  /// 0 if the bytes are not UTF-8.
  size_t bytes = 0;

  /// Characters newer than the C library count as narrow.
  int width() const { return std::abs(wcwidth(static_cast<wchar_t>(code))); }
};

Character FirstCharacter(std::string_view text) {
  if ((text[0] & 0x80) == 0) return {static_cast<char32_t>(text[0]), 1};
  std::mbstate_t state{};
  Character character;
  const size_t bytes = std::mbrtoc32(&character.code, text.data(), text.size(), &state);
  return bytes <= 4 ? Character{character.code, bytes} : Character{};
}

// Beside the control characters: those that end a line, or turn around the text after them.
bool ActsOnTerminal(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

Status Print(std::string_view bytes, const Context& context) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) {
      output_was_closed = errno == EPIPE;
      return Fail(ErrorKind::kIo, "cannot write to standard output: {}", std::strerror(errno));
    }
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
    if (bytes.empty()) break;
    LIMNO_TRY(context.CheckCancelled());
    pollfd writable{.fd = STDOUT_FILENO, .events = POLLOUT};
    poll(&writable, 1, -1);
  }
  return {};
}

bool OutputWasClosed() { return output_was_closed; }

Status Report(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
  return {};
}

void Tell(std::string_view label, std::string_view message) {
  std::string text;
  for (const auto line : std::views::split(message, '\n')) {
    text += text.empty() ? std::format("{}: ", label) : std::string(label.size() + 2, ' ');
    text += Printable(std::string_view(line)) + '\n';
  }
  std::fputs(text.c_str(), stderr);
}

std::string Printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string printable;
  while (!text.empty()) {
    const auto [code, bytes] = FirstCharacter(text);
    if (!ActsOnTerminal(code)) {
      printable += text.substr(0, bytes);
    } else if (const size_t common = std::string_view("\n\r\t").find(text[0]); common != std::string_view::npos) {
      printable += {'\\', "nrt"[common]};
    } else {
      printable += bytes > 1 ? std::format("\\u{:04x}", uint32_t{code}) : std::format("\\x{:02x}", text[0] & 0xff);
    }
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return printable;
}

int Width(std::string_view text) {
  if (IsAscii(text)) return static_cast<int>(text.size());
  int width = 0;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    width += character.width();
    text.remove_prefix(std::max<size_t>(character.bytes, 1));
  }
  return width;
}

std::string Shorten(std::string text, int width) {
  if (std::ssize(text) <= width || Width(text) <= width) return text;
  size_t end = 0;
  for (Character next = FirstCharacter(text); (width -= next.width()) > 0;
       next = FirstCharacter(std::string_view(text).substr(end))) {
    end += std::max<size_t>(next.bytes, 1);
  }
  return text.substr(0, end) + "…";
}

std::string ReadableBytes(int64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return std::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, kUnits[unit]);
}

std::string Stopwatch::text() const {
  const double elapsed = seconds();
  return elapsed < 1 ? std::format("{:.0f} ms", elapsed * 1000) : std::format("{:.2f} s", elapsed);
}

void ProgressBar::Show(std::string_view activity, int64_t rows, double share) {
  if (since_drawn_.seconds() >= kSecondsPerFrame) Draw(activity, rows, share);
}

void ProgressBar::Stay(std::string_view activity, int64_t rows) {
  if (since_start_.seconds() >= kSecondsPerFrame) Draw(activity, rows, 0);
}

void ProgressBar::Draw(std::string_view activity, int64_t rows, double share) {
  constexpr int kCells = 24;
  since_drawn_ = {};
  if (!isatty(STDERR_FILENO)) return;
  std::string bar;
  if (share > 0) {
    share = std::min(share, 1.0);
    for (int cell = 0; cell < kCells; ++cell) bar += cell + 1 <= share * kCells ? "█" : "░";
    bar += std::format(" {:3}%  ", static_cast<int>(share * 100));
  }
  std::fputs(std::format("\r{} {}{}\x1b[K", activity, bar, Counted(rows, "row")).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::Erase() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace limno::cli
