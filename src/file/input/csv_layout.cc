#include "file/input/csv_layout.h"

#include <algorithm>
#include <ranges>
#include <span>

#include <arrow/csv/parser.h>

#include "base/memory.h"
#include "base/text.h"
#include "file/input/spellings.h"

namespace limno {
namespace {

constexpr size_t kSampleRows = 40;

// The first row is the header, unless the rows above the first full one are plainly a title: single cells, or short
// rows that an empty line sets apart.
size_t FindHeader(std::span<const CsvRow> rows) {
  const auto full = std::ranges::max_element(rows, {}, &CsvRow::filled);
  if (full == rows.begin() || std::ranges::any_of(full->cells, LooksLikeValue)) return 0;
  const auto as_wide =
      std::count_if(full, rows.end(), [&](const CsvRow& row) { return row.cells.size() == full->cells.size(); });
  const bool heads_table = as_wide > 1 && 5 * as_wide >= 4 * (rows.end() - full);
  const bool set_apart = std::prev(full)->end < full->begin;
  const bool single = std::all_of(rows.begin(), full, [](const CsvRow& row) { return row.filled == 1; });
  return heads_table && (set_apart || single) ? full - rows.begin() : 0;
}

struct Candidate {
  CsvLayout layout;
  /// The share of rows that are as wide as the header, and that width. Both are 0 if it finds nothing to split.
  std::pair<double, size_t> fit;
};

Candidate TryDelimiter(std::string_view text, char delimiter, const Context& context) {
  std::vector<CsvRow> rows;
  for (size_t begin = 0; rows.size() < kSampleRows;) {
    std::optional<CsvRow> row = ReadCsvRow(text, begin, delimiter, context);
    if (!row) break;
    begin = row->end;
    if (row->filled > 0) rows.push_back(std::move(*row));
  }
  if (rows.empty()) return {{.delimiter = delimiter}};
  const size_t header = FindHeader(rows);
  const size_t width = rows[header].cells.size();
  const auto fitting = std::ranges::count_if(rows, [&](const CsvRow& row) { return row.cells.size() == width; });
  return {{.delimiter = delimiter, .header = rows[header], .title_rows = static_cast<int>(header)},
          width > 1 ? std::pair(static_cast<double>(fitting) / static_cast<double>(rows.size()), width)
                    : std::pair<double, size_t>()};
}

}  // namespace

std::optional<CsvRow> ReadCsvRow(std::string_view text, size_t begin, char delimiter, const Context& context) {
  if (begin == text.size()) return std::nullopt;
  arrow::csv::BlockParser parser(ArrowPool(context), {.delimiter = delimiter, .ignore_empty_lines = false},
                                 /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/1);
  uint32_t length = 0;
  if (!parser.Parse(text.substr(begin), &length).ok() || parser.num_rows() == 0) return std::nullopt;
  CsvRow row{.begin = begin, .end = begin + length};
  std::ignore = parser.VisitLastRow([&](const uint8_t* data, uint32_t size, bool quoted) {
    row.filled += !row.cells.emplace_back(Trim({reinterpret_cast<const char*>(data), size})).empty() || quoted;
    return arrow::Status::OK();
  });
  return row;
}

CsvLayout FindCsvLayout(std::string_view text, std::string_view delimiters, const Context& context) {
  std::vector<Candidate> candidates;
  for (const char delimiter : delimiters) candidates.push_back(TryDelimiter(text, delimiter, context));
  CsvLayout layout = std::ranges::max_element(candidates, {}, &Candidate::fit)->layout;
  if (layout.header.cells.size() < 2) return layout;
  const std::string_view line = text.substr(layout.header.begin, layout.header.end - layout.header.begin);
  const auto spaced = [](const auto& part) { return !part.empty() && part[0] == ' '; };
  layout.padded = std::ranges::all_of(line | std::views::split(layout.delimiter) | std::views::drop(1), spaced);
  if (layout.padded) {
    std::string tidy(line);
    RemovePadding(tidy, layout.delimiter);
    if (const auto header = ReadCsvRow(tidy, 0, layout.delimiter, context)) layout.header.cells = header->cells;
  }
  return layout;
}

void RemovePadding(std::string& text, char delimiter) {
  enum class At { kRowStart, kCellStart, kPlain, kQuoted, kAfterQuote } at = At::kRowStart;
  char* out = text.data();
  for (const char c : text) {
    if (at == At::kCellStart && c == ' ') continue;
    *out++ = c;
    if (at == At::kQuoted) {
      if (c == '"') at = At::kAfterQuote;
    } else if (c == delimiter || c == '\n' || c == '\r') {
      at = c == delimiter ? At::kCellStart : At::kRowStart;
    } else {
      at = c == '"' && at != At::kPlain ? At::kQuoted : At::kPlain;
    }
  }
  text.resize(out - text.data());
}

}  // namespace limno
