#include "cli/flag_values.h"

#include <algorithm>

#include <unistd.h>

#include "base/text.h"
#include "base/try.h"
#include "model/change_text.h"
#include "model/time_text.h"

namespace limno::cli {
namespace {

Result<std::vector<std::string>> CheckedList(const std::string& text, std::vector<std::string> parts) {
  if (parts.empty() || std::ranges::contains(parts, "")) return Invalid("\"{}\" is not a list such as a,b", text);
  return parts;
}

}  // namespace

Result<std::vector<std::string>> ParseNames(const std::string& text) { return CheckedList(text, SplitList(text)); }
Result<std::vector<std::string>> ParseTerms(const std::string& text) { return CheckedList(text, SplitTerms(text)); }

Result<int64_t> ParseAge(const std::string& text) {
  // A bare 7 is meant as days far more often than as milliseconds.
  if (const Result<int64_t> bare = ParseInteger(Trim(text)); bare.ok() && *bare != 0) {
    return Invalid("\"{}\" needs a unit, as in 7d, 12h or 30min", text);
  }
  return ParseDuration(text);
}

Result<OptimizeOptions::Curve> ParseCurve(const std::string& text) {
  const std::string name = Lower(text);
  if (name != "zorder" && name != "hilbert") return Invalid("\"{}\" is neither zorder nor hilbert", text);
  return name == "zorder" ? OptimizeOptions::Curve::kZOrder : OptimizeOptions::Curve::kHilbert;
}

Result<int64_t> ParseMemory(const std::string& text) {
  const int64_t bytes = LIMNO_TRY(ParseByteSize(text));
  if (bytes < 1 << 20) return Invalid("\"{}\" is less than 1 MiB; give a unit, as in 512MiB", text);
  return bytes;
}

Result<int64_t> ParseInstant(const std::string& text) {
  constexpr size_t kDigitsOfMillis = 12;
  if (const Result<int64_t> millis = ParseInteger(text); millis.ok() && text.size() >= kDigitsOfMillis) return millis;
  Moment moment;
  if (ScanTimestamp(text, moment) != Flaw::kNone) {
    return Invalid("\"{}\" is not a time such as 2024-03-01T14:30:00Z, nor milliseconds since 1970", text);
  }
  return moment.seconds * 1000 + moment.nanos / 1'000'000;
}

Result<char> ParseDelimiter(const std::string& text) {
  if (text == "\\t" || text == "tab") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0) return Invalid("\"{}\" cannot separate values", text);
  return text[0];
}

Result<DateOrder> ParseDateOrder(const std::string& text) {
  if (text != "dmy" && text != "mdy") return Invalid("\"{}\" is neither dmy nor mdy", text);
  return text == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

Result<InputFormat> ParseInput(const std::string& text) {
  if (const std::optional<InputFormat> format = ParseInputFormat(Lower(text))) return *format;
  return Invalid("\"{}\" is not one of csv, tsv, jsonl, parquet, orc, arrow", text);
}

Result<OutputFormat> ParseOutput(const std::string& text) {
  // In the order of `OutputFormat`.
  const std::vector<std::string> names{"table", "csv", "jsonl", "parquet", "arrow", "none"};
  const auto found = std::ranges::find(names, Lower(text));
  if (found == names.end()) return Invalid("\"{}\" is not one of {}", text, Join(names));
  const auto format = static_cast<OutputFormat>(found - names.begin());
  if ((format == OutputFormat::kParquet || format == OutputFormat::kArrow) && isatty(STDOUT_FILENO)) {
    return Invalid("{0} is not text; send it to a pipe or a file, as in > rows.{0}", *found);
  }
  return format;
}

}  // namespace limno::cli
