#include "model/characters.h"

#include <format>

#include <arrow/util/utf8.h>

#include "model/vectorized.h"

namespace limno {
namespace {

LIMNO_VECTORIZED uint8_t UnionOfBits(std::string_view text) {
  uint8_t bits = 0;
  for (const char c : text) bits |= c;
  return bits;
}

}  // namespace

bool IsAscii(std::string_view text) { return UnionOfBits(text) < 0x80; }

bool IsUtf8(std::string_view text) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

int64_t CountCharacters(std::string_view text) { return std::ranges::count_if(text, StartsCharacter); }

std::string_view FirstCharacters(std::string_view text, int64_t count) {
  if (std::ssize(text) <= count) return text;
  return {text.begin(), std::ranges::find_if(text, [&](char c) { return StartsCharacter(c) && count-- == 0; })};
}

std::string Excerpt(std::string_view text, int64_t characters) {
  const std::string_view shown = FirstCharacters(text.substr(0, 4 * characters), characters);
  const bool readable = IsUtf8(shown);
  std::string excerpt;
  for (const char c : shown) {
    const auto byte = static_cast<uint8_t>(c);
    excerpt += byte < ' ' || (byte >= 0x80 && !readable) ? std::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown.size() < text.size() ? excerpt + "..." : excerpt;
}

}  // namespace limno
