#include "table/options.h"

#include <algorithm>
#include <charconv>

#include "model/characters.h"

namespace limno {

Status CheckOption(const std::string& key, std::string_view value, std::span<const std::string> known_keys) {
  if (!IsUtf8(key) || !IsUtf8(value)) return Invalid("option {} is not UTF-8", Excerpt(key));
  const std::string hint = std::ranges::contains(known_keys, key) ? "" : DidYouMean(key, known_keys);
  if (!hint.empty()) return Invalid("there is no option \"{}\"{}", key, hint);
  return {};
}

Result<StatsMode> ParseStatsMode(std::string_view text) {
  const std::string mode = Lower(Trim(text));
  if (mode == "none" || mode == "counts") return StatsMode{.counts = mode == "counts"};
  if (mode == "full") return StatsMode{.length = SIZE_MAX};
  if (constexpr std::string_view kStart = "truncate("; mode.starts_with(kStart) && mode.ends_with(')')) {
    const Result<int64_t> length = ParseInteger(mode.substr(kStart.size(), mode.size() - kStart.size() - 1));
    if (length.ok() && *length > 0) return StatsMode{.length = static_cast<size_t>(*length)};
  }
  return Invalid("\"{}\" is not a statistics mode; use none, counts, truncate(n) or full", text);
}

Result<size_t> ParseChoice(std::string_view text, std::span<const std::string_view> names) {
  std::string word = Lower(Trim(text));
  std::ranges::replace(word, '_', '-');
  if (const auto found = std::ranges::find(names, word); found != names.end()) return found - names.begin();
  return Unsupported("\"{}\" is none of {}", text, Join(std::vector<std::string>(names.begin(), names.end())));
}

Result<bool> ParseFlag(std::string_view text) {
  const std::string word = Lower(Trim(text));
  if (word != "true" && word != "false") return Invalid("\"{}\" is neither true nor false", text);
  return word == "true";
}

Result<double> ParseRatio(std::string_view text) {
  double ratio = 0;
  const std::string_view digits = Trim(text);
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), ratio);
  if (fault == std::errc{} && end == digits.end() && ratio > 0 && ratio <= 1) return ratio;
  return Invalid("\"{}\" is not a number above 0 and up to 1", text);
}

Result<int64_t> CheckRange(Result<int64_t> number, std::string_view text, int64_t least, int64_t most) {
  if (number.ok() && *number < least) return Invalid("\"{}\" is below the least value, {}", text, least);
  if (number.ok() && *number > most) return Invalid("\"{}\" is above the greatest value, {}", text, most);
  return number;
}

}  // namespace limno
