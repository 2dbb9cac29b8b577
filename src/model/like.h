#pragma once

#include <string>
#include <string_view>

#include "limno/result.h"

namespace limno {

/// In a compiled pattern, `%` and `_` are bytes that UTF-8 never has, and all other bytes stand for themselves.
inline constexpr char kAnyText = '\xff';
inline constexpr char kAnyCharacter = '\xfe';

/// `escape` is one character, or empty for none.
Result<std::string> CompileLike(std::string_view pattern, std::string_view escape);
/// What comes before the first wildcard.
std::string_view LikePrefix(std::string_view compiled);
bool MatchLike(std::string_view compiled, std::string_view text);

}  // namespace limno
