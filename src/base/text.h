#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "limno/result.h"

namespace limno {

/// ASCII letters only.
std::string Lower(std::string_view text);
std::string_view Trim(std::string_view text);
/// The trimmed parts. Blank text has none.
std::vector<std::string> SplitList(std::string_view text, char separator = ',');
std::string Join(std::span<const std::string> parts, std::string_view separator = ", ");

/// `1,200`
std::string Grouped(int64_t count);
/// `1 row` or `1,200 rows`
std::string Counted(int64_t count, std::string_view noun);

/// The candidate that `word` looks like a slip for, or an empty string.
std::string NearestWord(std::string_view word, std::span<const std::string> candidates);
/// `; did you mean "x"?`, or an empty string.
std::string DidYouMean(std::string_view word, std::span<const std::string> candidates);

Result<int64_t> ParseInteger(std::string_view text);
/// Parses `512MiB`, `128 mb` or `4096`. As in Paimon, every unit is a power of 1024.
Result<int64_t> ParseByteSize(std::string_view text);
/// Parses `10 s`, `5min` or `250` into milliseconds.
Result<int64_t> ParseDuration(std::string_view text);

/// A random UUID in its usual spelling.
std::string NewUuid();

}  // namespace limno
