#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "model/characters.h"
#include "model/flaw.h"
#include "model/value.h"

// Values of types that are not nested, to and from text. docs/types.md lists the spellings.
namespace limno {

/// Nothing is cut off, and only floats are rounded. An instant without a zone is in UTC.
Result<Value> ParseValue(std::string_view text, const DataType& type);

/// A column that holds the value of `text` in each row, or null if there is no text. For the defaults of fields.
Result<Column> RepeatText(const std::optional<std::string>& text, const DataType& type, int64_t rows,
                          const Context& context);

/// Text that `ParseValue` reads back: ISO dates and times, the shortest floats, and binary as `\x00ff`. Null is `NULL`.
std::string FormatValue(const Value& value, const DataType& type);
void AppendValue(std::string& out, const Value& value, const DataType& type);

/// What Java Paimon's cast to a string gives, in UTC.
std::string JavaText(const Value& value, const DataType& type);
void AppendJavaText(std::string& out, const Value& value, const DataType& type);

/// Trims a cell of text, and says whether it stands for null in a column that is not a string: blank, `NULL` or `\N`.
inline bool TrimToNull(std::string_view& text) {
  if (!text.empty() && (text.front() <= ' ' || text.back() <= ' ')) text = Trim(text);
  return text.empty() || (text[0] > '9' && (text == "\\N" || SameLetters(text, "null")));
}

/// Returns false, having appended nothing, unless `digits` are pairs of hexadecimal digits.
bool AppendFromHex(std::string& out, std::string_view digits);
/// The bytes that `text` stands for in a binary column.
void AppendBytes(std::string& out, std::string_view text);

/// Appends the bytes of a UUID: 32 hexadecimal digits, with the usual four dashes or none.
Flaw ScanUuid(std::string_view text, std::string& out);

/// Whether a string or binary type holds `bytes`.
Flaw CheckBytes(std::string_view bytes, const DataType& type);

/// Says why `text` does not go into a column of `type`: `"2.5" has 1 decimal place, but the column is INT`.
Error Explain(Flaw flaw, std::string_view text, const DataType& type);

}  // namespace limno
