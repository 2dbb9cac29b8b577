#pragma once

#include "cli/arguments.h"

// The values that flags take.
namespace limno::cli {

/// `a,b`
Result<std::vector<std::string>> ParseNames(const std::string& text);
/// `day(at),bucket(16,id)`
Result<std::vector<std::string>> ParseTerms(const std::string& text);
/// `7d`, into milliseconds.
Result<int64_t> ParseAge(const std::string& text);
Result<OptimizeOptions::Curve> ParseCurve(const std::string& text);
/// Into bytes.
Result<int64_t> ParseMemory(const std::string& text);
/// Into milliseconds since 1970.
Result<int64_t> ParseInstant(const std::string& text);
Result<char> ParseDelimiter(const std::string& text);
Result<DateOrder> ParseDateOrder(const std::string& text);
Result<InputFormat> ParseInput(const std::string& text);
/// Refuses binary formats if standard output is a terminal.
Result<OutputFormat> ParseOutput(const std::string& text);

}  // namespace limno::cli
