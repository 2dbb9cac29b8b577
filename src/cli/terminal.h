#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "limno/context.h"

namespace limno::cli {

/// Writes to standard output, unbuffered.
Status Print(std::string_view bytes, const Context& context);
/// Whether `Print` failed because nobody reads any more, as after `| head`.
bool OutputWasClosed();

/// Says on standard output that a change was made. It never fails, as that would make a script repeat the change.
Status Report(const std::string& text);

/// Writes `label: message` to standard error.
void Tell(std::string_view label, std::string_view message);

/// `text` with escapes for whatever a terminal would act on, or could not show.
std::string Printable(std::string_view text);
/// The columns that printable text takes on a terminal.
int Width(std::string_view text);
/// Ends printable text in an ellipsis if it is wider than `width`.
std::string Shorten(std::string text, int width);

/// `1.5 MiB`
std::string ReadableBytes(int64_t bytes);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }
  /// `35 ms` or `1.25 s`
  std::string text() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// One line on standard error, if that is a terminal and the work takes a while. It is erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() { Erase(); }

  /// A `share` of 0 is unknown.
  void Show(std::string_view activity, int64_t rows, double share);
  /// For a step that reports nothing until it ends.
  void Stay(std::string_view activity, int64_t rows);
  void Erase();

 private:
  void Draw(std::string_view activity, int64_t rows, double share);

  Stopwatch since_start_;
  Stopwatch since_drawn_;
  bool drawn_ = false;
};

}  // namespace limno::cli
