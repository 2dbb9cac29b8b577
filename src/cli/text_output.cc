#include <algorithm>

#include <unistd.h>

#include "base/in_order.h"
#include "cli/cell_text.h"
#include "cli/grid.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "file/file_format.h"
#include "model/schema.h"

namespace limno::cli {
namespace {

using Cells = std::vector<CellText>;

Cells CellsOf(const Batch& batch, Fields fields) {
  Cells cells;
  for (size_t i = 0; i < fields.size(); ++i) cells.emplace_back(*batch.columns[i], fields[i].type);
  return cells;
}

// Spells stretches of rows on all threads.
template <typename AppendLine>
Status PrintLines(const RowStream& rows, const AppendLine& append_line) {
  constexpr int64_t kStretchBytes = 256 << 10;
  InOrder<std::string> texts(rows.context, [&](const std::string& text) { return Print(text, rows.context); });
  LIMNO_TRY(rows.for_each([&](const Batch& batch) -> Status {
    const int64_t step = std::max<int64_t>(kStretchBytes / BatchSource(batch).row_bytes(), 1);
    for (int64_t begin = 0; begin < batch.rows; begin += step) {
      LIMNO_TRY(texts.Add([&, batch, begin, end = std::min(begin + step, batch.rows)]() -> Result<std::string> {
        const Cells cells = CellsOf(batch, rows.fields);
        std::string text;
        text.reserve(4 * kStretchBytes);
        for (int64_t row = begin; row < end; ++row) append_line(text, cells, row);
        return text;
      }));
    }
    return {};
  }));
  return texts.Finish();
}

// A row of bare commas reads as an empty line of a spreadsheet, so one of its nulls is spelt out.
std::string NullRow(Fields fields) {
  const auto typed = std::ranges::find_if(fields, [](const Field& field) { return !IsVariableWidth(field.type); });
  std::string line(fields.size() - 1, ',');
  return typed == fields.end() ? line.insert(0, "\\N") : line.insert(typed - fields.begin(), "\"\"");
}

}  // namespace

Status PrintCsv(const RowStream& rows) {
  std::string header;
  for (const Field& field : rows.fields) {
    AppendCsvText(header, field.name);
    header += ',';
  }
  header.back() = '\n';
  if (!rows.continued) LIMNO_TRY(Print(header, rows.context));
  return PrintLines(rows, [null_row = NullRow(rows.fields) + ','](std::string& out, const Cells& cells, int64_t row) {
    const size_t start = out.size();
    for (const CellText& cell : cells) {
      cell.AppendCsv(out, row);
      out += ',';
    }
    if (out.size() == start + cells.size()) out.replace(start, cells.size(), null_row);
    out.back() = '\n';
  });
}

Status PrintJsonLines(const RowStream& rows) {
  std::vector<std::string> keys;
  for (const Field& field : rows.fields) {
    AppendJsonText(keys.emplace_back(keys.empty() ? "{" : ","), field.name);
    keys.back() += ':';
  }
  return PrintLines(rows, [&](std::string& out, const Cells& cells, int64_t row) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i].AppendJson(out += keys[i], row);
    out += "}\n";
  });
}

Status PrintTable(const RowStream& rows) {
  constexpr size_t kRowsAlignedAtOnce = 1000;
  constexpr int kCellWidthOnTerminal = 60;
  std::vector<Grid::Heading> headings;
  for (const Field& field : rows.fields) {
    headings.push_back({field.name, field.type.id >= TypeId::kTinyInt && field.type.id <= TypeId::kDecimal});
  }
  Grid grid(std::move(headings), isatty(STDOUT_FILENO) && rows.fields.size() > 1 ? kCellWidthOnTerminal : INT32_MAX);
  LIMNO_TRY(rows.for_each([&](const Batch& batch) -> Status {
    const Cells cells = CellsOf(batch, rows.fields);
    for (int64_t row = 0; row < batch.rows; ++row) {
      std::vector<std::string> texts(cells.size());
      for (size_t i = 0; i < cells.size(); ++i) {
        cells[i].is_null(row) ? void(texts[i] = "NULL") : cells[i].AppendPlain(texts[i], row);
      }
      grid.Add(std::move(texts));
      if (grid.pending_rows() >= kRowsAlignedAtOnce) LIMNO_TRY(Print(grid.Take(), rows.context));
    }
    return {};
  }));
  return Print(grid.Take(), rows.context);
}

}  // namespace limno::cli
