#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace limno {

/// By Java's `Character.isWhitespace`.
inline bool IsBlank(std::string_view text) {
  static constexpr auto kSpaces = std::to_array<std::string_view>(
      {" ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\x1c",   "\x1d",   "\x1e",
       "\x1f",   "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
       "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u205f", "\u3000"});
  while (!text.empty()) {
    const auto* space = std::ranges::find_if(kSpaces, [&](std::string_view s) { return text.starts_with(s); });
    if (space == kSpaces.end()) return false;
    text.remove_prefix(space->size());
  }
  return true;
}

}  // namespace limno
