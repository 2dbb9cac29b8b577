#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <random>
#include <ranges>

#include "base/try.h"

namespace limno {
namespace {

// Counts a swap of neighbours as one slip, like an insertion, deletion or change.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before = last;
    last = row;
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

struct Unit {
  std::string_view spellings;
  int64_t factor;
};

Result<int64_t> ParseQuantity(std::string_view text, std::span<const Unit> units, std::string_view expected) {
  const size_t digits = std::min(text.find_first_not_of("0123456789 "), text.size());
  const Result<int64_t> number = ParseInteger(text.substr(0, digits));
  const std::string name = Lower(Trim(text.substr(digits)));
  for (const Unit& unit : units) {
    const bool named = name.empty() || std::ranges::contains(SplitList(unit.spellings), name);
    if (named && number.ok() && *number <= INT64_MAX / unit.factor) return *number * unit.factor;
  }
  return Invalid("\"{}\" is not {}", text, expected);
}

}  // namespace

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> SplitList(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(Trim(text), separator)) parts.emplace_back(Trim(std::string_view(part)));
  return parts;
}

std::string Grouped(int64_t count) {
  std::string text = std::to_string(count);
  for (int64_t at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string Counted(int64_t count, std::string_view noun) {
  return std::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string NearestWord(std::string_view word, std::span<const std::string> candidates) {
  std::string nearest;
  size_t best = word.size() < 8 ? 2 : 3;
  for (const std::string& candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >= best) continue;
    if (const size_t distance = EditDistance(Lower(word), Lower(candidate)); distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string DidYouMean(std::string_view word, std::span<const std::string> candidates) {
  const std::string nearest = NearestWord(word, candidates);
  return nearest.empty() ? "" : std::format("; did you mean \"{}\"?", nearest);
}

Result<int64_t> ParseInteger(std::string_view text) {
  const std::string_view digits = Trim(text);
  int64_t number = 0;
  const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (fault != std::errc{} || end != digits.data() + digits.size())
    return Invalid("\"{}\" is not a whole number", text);
  return number;
}

Result<int64_t> ParseByteSize(std::string_view text) {
  static constexpr std::array<Unit, 5> kUnits{{{"b,bytes", 1},
                                               {"k,kb,kib,kibibytes", 1LL << 10},
                                               {"m,mb,mib,mebibytes", 1LL << 20},
                                               {"g,gb,gib,gibibytes", 1LL << 30},
                                               {"t,tb,tib,tebibytes", 1LL << 40}}};
  return ParseQuantity(text, kUnits, "a size such as 512MiB");
}

Result<int64_t> ParseDuration(std::string_view text) {
  static constexpr std::array<Unit, 5> kUnits{{{"ms,milli,millis,millisecond,milliseconds", 1},
                                               {"s,sec,secs,second,seconds", 1000},
                                               {"m,min,minute,minutes", 60'000},
                                               {"h,hour,hours", 3'600'000},
                                               {"d,day,days", 86'400'000}}};
  return ParseQuantity(text, kUnits, "a duration such as 10s or 5min");
}

std::string NewUuid() {
  // Not a seeded generator: a forked process would repeat its parent's names.
  thread_local std::random_device random;
  const std::array<uint32_t, 4> bits{random(), random(), random(), random()};
  return std::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", bits[0], bits[1] >> 16, bits[1] & 0xfff,
                     0x8000 | (bits[2] >> 18), bits[2] & 0xffff, bits[3]);
}

}  // namespace limno
