#include "model/json_text.h"

#include <cstdint>
#include <format>
#include <iterator>

namespace limno {
namespace {

constexpr bool NeedsEscape(char c) { return static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\'; }

}  // namespace

void AppendJsonText(std::string& out, std::string_view text) {
  out += '"';
  // Without an early exit, the loop is vectorized.
  unsigned escapes = 0;
  for (const char c : text) escapes |= static_cast<unsigned>(NeedsEscape(c));
  if (escapes == 0) {
    out += text;
  } else {
    for (const char c : text) {
      if (!NeedsEscape(c)) {
        out += c;
      } else if (const size_t common = std::string_view("\"\\\n\r\t").find(c); common != std::string_view::npos) {
        out += {'\\', "\"\\nrt"[common]};
      } else {
        std::format_to(std::back_inserter(out), "\\u{:04x}", int{c});
      }
    }
  }
  out += '"';
}

std::string_view JsonText(std::string_view text) {
  thread_local std::string quoted;
  quoted.clear();
  AppendJsonText(quoted, text);
  return quoted;
}

}  // namespace limno
