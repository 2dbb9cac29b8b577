#include "model/like.h"

#include "base/try.h"
#include "model/characters.h"

namespace limno {

Result<std::string> CompileLike(std::string_view pattern, std::string_view escape) {
  if (!IsUtf8(pattern)) return Invalid("the pattern '{}' is not UTF-8", Excerpt(pattern));
  if (CountCharacters(escape) > 1) return Invalid("ESCAPE takes one character, not '{}'", Excerpt(escape));
  std::string compiled;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (!escape.empty() && pattern.substr(i).starts_with(escape)) {
      i += escape.size();
      if (i == pattern.size()) return Invalid("the pattern '{}' ends with its escape character", Excerpt(pattern));
      compiled += pattern[i];
    } else if (pattern[i] != '%') {
      compiled += pattern[i] == '_' ? kAnyCharacter : pattern[i];
    } else if (!compiled.ends_with(kAnyText)) {
      compiled += kAnyText;
    }
  }
  return compiled;
}

std::string_view LikePrefix(std::string_view compiled) {
  return compiled.substr(0, std::min(compiled.find(kAnyText), compiled.find(kAnyCharacter)));
}

// After a mismatch only the latest `%` takes more text: earlier ones could gain nothing by it.
bool MatchLike(std::string_view compiled, std::string_view text) {
  constexpr size_t kNowhere = std::string_view::npos;
  const auto after_character = [&](size_t at) {
    return static_cast<size_t>(std::find_if(text.begin() + at + 1, text.end(), StartsCharacter) - text.begin());
  };
  size_t next = 0;
  size_t at = 0;
  size_t after_wildcard = kNowhere;
  size_t tried = 0;
  while (next < compiled.size() || at < text.size()) {
    const bool both_go_on = next < compiled.size() && at < text.size();
    if (next < compiled.size() && compiled[next] == kAnyText) {
      if (++next == compiled.size()) return true;
      after_wildcard = next;
      tried = at;
    } else if (both_go_on && (compiled[next] == kAnyCharacter || compiled[next] == text[at])) {
      at = compiled[next++] == kAnyCharacter ? after_character(at) : at + 1;
    } else {
      if (after_wildcard == kNowhere || at == text.size()) return false;
      next = after_wildcard;
      at = tried = compiled[next] == kAnyCharacter ? after_character(tried) : text.find(compiled[next], tried + 1);
      if (at == kNowhere) return false;
    }
  }
  return true;
}

}  // namespace limno
