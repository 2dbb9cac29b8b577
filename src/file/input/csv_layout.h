#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/context.h"

namespace limno {

/// One row of a CSV text. Reading these is slow, and serves for headers and messages.
struct CsvRow {
  size_t begin = 0;
  size_t end = 0;
  /// Trimmed.
  std::vector<std::string> cells;
  /// The cells that hold more than spaces, or are in quotes.
  size_t filled = 0;
};

/// The row that starts at `begin`, unless the text ends first.
std::optional<CsvRow> ReadCsvRow(std::string_view text, size_t begin, char delimiter, const Context& context);

struct CsvLayout {
  char delimiter = ',';
  /// Whether spaces follow every delimiter, as in `id, name`. They are then no part of the values.
  bool padded = false;
  /// It has no cells if the text is blank.
  CsvRow header;
  /// The rows above the header, empty ones aside.
  int title_rows = 0;
};

/// Works out the layout from the start of a file. Where several delimiters fit equally well, the earlier one wins.
CsvLayout FindCsvLayout(std::string_view text, std::string_view delimiters, const Context& context);

/// Removes the spaces after delimiters that are not in quotes. `text` starts with a row.
void RemovePadding(std::string& text, char delimiter);

}  // namespace limno
