#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/try.h"

// How a table format declares its options: each once, with its key, default, help and parser.
namespace limno {

using RawOptions = std::map<std::string, std::string>;

template <typename Options>
struct OptionSpec {
  std::string_view key;
  /// Empty if there is none, or if `help` says how it is found.
  std::string_view default_value;
  std::string_view help;
  Status (*parse)(std::string_view text, Options& options);
};

/// Parses each option's value or default, in order. Errors name the key. Other keys are passed over.
template <typename Options>
Status ApplyOptions(std::span<const OptionSpec<Options>> specs, const RawOptions& raw, Options& options) {
  for (const OptionSpec<Options>& spec : specs) {
    const auto given = raw.find(std::string(spec.key));
    if (given == raw.end() && spec.default_value.empty()) continue;
    const Status parsed = spec.parse(given == raw.end() ? spec.default_value : given->second, options);
    if (!parsed.ok()) return Invalid("option {}: {}", spec.key, parsed.error().message);
  }
  return {};
}

/// Fails for text that is not UTF-8, and for a key that looks like a slip for a known one.
Status CheckOption(const std::string& key, std::string_view value, std::span<const std::string> known_keys);

/// How much of a column's statistics a manifest keeps.
struct StatsMode {
  bool counts = true;
  /// Of a bound. 0 keeps none.
  size_t length = 0;
};

Result<StatsMode> ParseStatsMode(std::string_view text);
/// The position of the name, in any letter case and with _ for -.
Result<size_t> ParseChoice(std::string_view text, std::span<const std::string_view> names);
Result<bool> ParseFlag(std::string_view text);
/// A number above 0 and up to 1.
Result<double> ParseRatio(std::string_view text);
Result<int64_t> CheckRange(Result<int64_t> number, std::string_view text, int64_t least, int64_t most);

// Parsers for `OptionSpec`, each of which sets one member.
namespace option {

template <auto kMember, int64_t kLeast, int64_t kMost = INT32_MAX>
Status Count(std::string_view text, auto& options) {
  options.*kMember = LIMNO_TRY(CheckRange(ParseInteger(text), text, kLeast, kMost));
  return {};
}

template <auto kMember, int64_t kLeast = 1>
Status Size(std::string_view text, auto& options) {
  options.*kMember = LIMNO_TRY(CheckRange(ParseByteSize(text), text, kLeast, INT64_MAX / 1024));
  return {};
}

template <auto kMember, int64_t kMost = INT32_MAX>
Status Duration(std::string_view text, auto& options) {
  options.*kMember = LIMNO_TRY(CheckRange(ParseDuration(text), text, 0, kMost));
  return {};
}

template <auto kMember>
Status Flag(std::string_view text, auto& options) {
  options.*kMember = LIMNO_TRY(ParseFlag(text));
  return {};
}

template <auto kMember>
Status Ratio(std::string_view text, auto& options) {
  options.*kMember = LIMNO_TRY(ParseRatio(text));
  return {};
}

template <auto kMember>
Status Text(std::string_view text, auto& options) {
  options.*kMember = text;
  return {};
}

template <auto kMember>
Status Word(std::string_view text, auto& options) {
  options.*kMember = Lower(Trim(text));
  return {};
}

/// For an enum whose values have these names, in order.
template <auto kMember, const auto& kNames>
Status Choice(std::string_view text, auto& options) {
  options.*kMember =
      static_cast<std::remove_reference_t<decltype(options.*kMember)>>(LIMNO_TRY(ParseChoice(text, kNames)));
  return {};
}

template <auto kMember>
Status Mode(std::string_view text, auto& options) {
  LIMNO_TRY(ParseStatsMode(text));
  return Text<kMember>(text, options);
}

}  // namespace option
}  // namespace limno
