#include <algorithm>
#include <set>

#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <arrow/record_batch.h>

#include "base/text.h"
#include "file/input/csv_layout.h"
#include "file/input/source.h"
#include "file/input/text_blocks.h"
#include "model/buffers.h"
#include "model/characters.h"

namespace limno {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr std::string_view kNull = "\\N";

template <typename Visitor>
void VisitCells(const arrow::csv::BlockParser& parser, int column, Visitor&& visit) {
  int64_t row = 0;
  std::ignore = parser.VisitColumn(column, [&](const uint8_t* data, uint32_t size, bool quoted) {
    visit(row++, std::string_view(reinterpret_cast<const char*>(data), size), quoted);
    return arrow::Status::OK();
  });
}

// Turns one block into text columns. Copies go to other threads.
struct Decoder {
  Result<Rows> operator()() const {
    const auto skip_if_blank = [this](const arrow::csv::InvalidRow& row) {
      const bool blank = std::ranges::all_of(row.text, [&](char c) { return c == delimiter || Trim({&c, 1}).empty(); });
      return blank ? arrow::csv::InvalidRowResult::Skip : arrow::csv::InvalidRowResult::Error;
    };
    arrow::csv::BlockParser parser(ArrowPool(context), {.delimiter = delimiter, .invalid_row_handler = skip_if_blank},
                                   static_cast<int32_t>(names->size()), /*first_row=*/-1, INT32_MAX);
    uint32_t length = 0;
    if (!block->text.empty()) {
      if (const arrow::Status status = parser.Parse(block->text, &length); !status.ok()) return Diagnose(status);
    }
    const std::vector<uint8_t> blank = FindBlankRows(parser);
    const int64_t rows = std::ranges::count(blank, 0);
    arrow::FieldVector fields;
    std::vector<Column> columns;
    for (int i = 0; i < std::ssize(*names); ++i) {
      Column column = LIMNO_TRY(TextColumn(parser, i, blank, rows));
      if (!(*names)[i].empty()) {
        fields.push_back(arrow::field((*names)[i], arrow::utf8()));
        columns.push_back(std::move(column));
      } else if (!ignore_unnamed) {
        LIMNO_TRY(CheckUnused(*column, i));
      }
    }
    return Rows{arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows, std::move(columns)),
                [decoder = *this](int64_t row) { return decoder.NameRow(row); }};
  }

  static std::vector<uint8_t> FindBlankRows(const arrow::csv::BlockParser& parser) {
    std::vector<uint8_t> blank(parser.num_rows(), 1);
    for (int i = 0; i < parser.num_cols() && std::ranges::contains(blank, 1); ++i) {
      VisitCells(parser, i, [&](int64_t row, std::string_view cell, bool quoted) {
        if (quoted || (!cell.empty() && (cell[0] > ' ' || !Trim(cell).empty()))) blank[row] = 0;
      });
    }
    return blank;
  }

  Result<Column> TextColumn(const arrow::csv::BlockParser& parser, int column, const std::vector<uint8_t>& blank,
                            int64_t rows) const {
    int64_t size = 0;
    const char* last = nullptr;
    VisitCells(parser, column, [&](int64_t, std::string_view cell, bool) {
      size += std::ssize(cell);
      last = cell.end();
    });
    const auto bytes = LIMNO_TRY(Allocate<char>(size + kShortCopy, context));
    const auto offsets = LIMNO_TRY(Allocate<int32_t>(rows + 1, context));
    const auto validity = LIMNO_TRY(MakeBitmap(rows, context, [](int64_t) { return true; }));
    char* const out = bytes->mutable_data_as<char>();
    int32_t* const ends = offsets->mutable_data_as<int32_t>();
    int32_t end = ends[0] = 0;
    int64_t kept = 0;
    int64_t nulls = 0;
    VisitCells(parser, column, [&](int64_t row, std::string_view cell, bool quoted) {
      if (blank[row]) return;
      if (!quoted && (cell.empty() || cell == kNull)) {
        arrow::bit_util::ClearBit(validity->mutable_data(), kept);
        ++nulls;
      } else {
        CopyString(out + end, cell.data(), cell.size(), last - cell.data());
        end += static_cast<int32_t>(cell.size());
      }
      ends[++kept] = end;
    });
    return arrow::ArrayData::Make(arrow::utf8(), rows, {validity, offsets, bytes}, nulls);
  }

  Status CheckUnused(const arrow::ArrayData& column, int position) const {
    const Strings cells(column);
    for (int64_t row = 0; row < column.length; ++row) {
      if (Trim(cells[row]).empty()) continue;
      return Invalid(
          "{}: \"{}\" is in column {}, which has no name in the header; name it, or pass --ignore-extra-columns",
          NameRow(row), Excerpt(cells[row]), position + 1);
    }
    return {};
  }

  // Parsing keeps no positions, so a message finds its row again.
  template <typename Test>
  std::optional<CsvRow> FindRow(Test&& test) const {
    std::optional<CsvRow> row = ReadCsvRow(block->text, 0, delimiter, context);
    while (row && (row->filled == 0 || !test(*row))) row = ReadCsvRow(block->text, row->end, delimiter, context);
    return row;
  }

  std::string NameRow(int64_t index) const {
    return block->NameLine(FindRow([&](const CsvRow&) { return index-- == 0; }).value_or(CsvRow{}).begin);
  }

  Error Diagnose(const arrow::Status& status) const {
    const std::optional<CsvRow> row = FindRow([&](const CsvRow& found) { return found.cells.size() != names->size(); });
    if (!row) return FromArrowStatus(status);
    return Invalid("{}: the header has {} separated by '{}', but this row has {}: {}", block->NameLine(row->begin),
                   Counted(std::ssize(*names), "column"), delimiter == '\t' ? "\\t" : std::string(1, delimiter),
                   row->cells.size(),
                   Excerpt(Trim(std::string_view(block->text).substr(row->begin, row->end - row->begin))));
  }

  std::shared_ptr<const TextBlock> block;
  std::shared_ptr<const std::vector<std::string>> names;
  char delimiter;
  bool ignore_unnamed;
  Context context;
};

// Finding where rows end is the part of loading that only one thread can do, so it starts as late in a block as it can.
// A single quote after an ordinary character either closes a value or is plain text: what follows is not in quotes.
size_t LateUnquotedPosition(std::string_view text, char delimiter) {
  constexpr size_t kTailBytes = 32 << 10;
  if (text.size() <= kTailBytes) return 0;
  for (size_t at = text.rfind('"', text.size() - kTailBytes); at != 0 && at != text.npos;
       at = text.rfind('"', at - 1)) {
    const char before = text[at - 1];
    if (before != delimiter && before != '"' && before != '\n' && before != '\r' && text[at + 1] != '"') return at - 1;
  }
  return 0;
}

class CsvSource final : public Source {
 public:
  CsvSource(TextBlocks blocks, Decoder decoder, bool padded)
      : blocks_(std::move(blocks)),
        decoder_(std::move(decoder)),
        padded_(padded),
        chunker_(arrow::csv::MakeChunker({.delimiter = decoder_.delimiter, .newlines_in_values = true})) {}

  Result<Piece> Next() override {
    if (decoder_.names->empty()) return Piece();
    Decoder decoder = decoder_;
    decoder.block = LIMNO_TRY(blocks_.Next([this](std::string& text) { return WholeRows(text); }));
    if (!std::exchange(started_, true) && !decoder.block) decoder.block = std::make_shared<TextBlock>();
    return decoder.block ? Piece(std::move(decoder)) : Piece();
  }

  double share() const override { return blocks_.share(); }

 private:
  size_t WholeRows(std::string& text) const {
    if (padded_) RemovePadding(text, decoder_.delimiter);
    if (!text.contains('"')) return WholeLines(text);
    const size_t start = LateUnquotedPosition(text, decoder_.delimiter);
    const size_t length = LexRows(std::string_view(text).substr(start));
    return length > 0 ? start + length : LexRows(text);
  }

  size_t LexRows(std::string_view text) const {
    std::shared_ptr<arrow::Buffer> whole;
    std::shared_ptr<arrow::Buffer> rest;
    return chunker_->Process(std::make_shared<arrow::Buffer>(text), &whole, &rest).ok() ? whole->size() : 0;
  }

  TextBlocks blocks_;
  Decoder decoder_;
  bool padded_;
  std::unique_ptr<arrow::Chunker> chunker_;
  bool started_ = false;
};

Status CheckHeader(const CsvRow& header, const TextBlock& block) {
  if (header.cells.empty() && !Trim(block.text).empty()) {
    return Invalid("{}: found no header in the first MiB; is a quote left open?", block.file_name);
  }
  std::set<std::string_view> seen;
  for (const std::string& name : header.cells) {
    if (!IsUtf8(name)) {
      return Invalid("{}: \"{}\" is not UTF-8; save the file as UTF-8", block.NameLine(header.begin), Excerpt(name));
    }
    if (!name.empty() && !seen.insert(name).second) {
      return Invalid("{}: the header names the column \"{}\" twice", block.NameLine(header.begin), Excerpt(name));
    }
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<Source>> OpenCsv(SourceArguments arguments, char usual_delimiter) {
  const InputOptions& options = arguments.options;
  TextBlocks blocks = LIMNO_TRY(TextBlocks::Open(arguments.name, std::move(arguments.contents)));
  const std::string delimiters =
      options.delimiter ? std::string(1, *options.delimiter) : usual_delimiter + std::string(kDelimiters);
  CsvLayout layout = FindCsvLayout(blocks.ahead().text, delimiters, arguments.context);
  LIMNO_TRY(CheckHeader(layout.header, blocks.ahead()));
  if (layout.title_rows > 0) {
    options.note(std::format("{} is the header; skipped {} above it", blocks.ahead().NameLine(layout.header.begin),
                             Counted(layout.title_rows, "title row")));
  }
  blocks.Skip(layout.header.end);
  Decoder decoder{.names = std::make_shared<std::vector<std::string>>(std::move(layout.header.cells)),
                  .delimiter = layout.delimiter,
                  .ignore_unnamed = options.ignore_extra_columns,
                  .context = arguments.context};
  return std::make_unique<CsvSource>(std::move(blocks), std::move(decoder), layout.padded);
}

}  // namespace limno
