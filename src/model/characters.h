#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace limno {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
/// ASCII letters only.
constexpr bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
/// Whether a byte of UTF-8 is the first of its character.
constexpr bool StartsCharacter(char c) { return (c & 0xc0) != 0x80; }

/// Equality but for the case of ASCII letters.
constexpr bool SameLetters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return x == y || (IsLetter(x) && (x ^ y) == 0x20); });
}

bool IsAscii(std::string_view text);
bool IsUtf8(std::string_view text);
int64_t CountCharacters(std::string_view text);
/// All of `text` if it has fewer.
std::string_view FirstCharacters(std::string_view text, int64_t count);
/// The start of `text` for an error message, with control characters and stray bytes escaped.
std::string Excerpt(std::string_view text, int64_t characters = 60);

}  // namespace limno
