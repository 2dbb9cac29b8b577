#include "file/input/spellings.h"

#include <algorithm>

#include "model/buffers.h"
#include "model/characters.h"
#include "model/number_text.h"
#include "model/time_text.h"

namespace limno {
namespace {

// With dots the day comes first, and the cell keeps its length.
void SettleDate(char* cell, char* end, DateOrder order) {
  cell = std::find_if(cell, end, [](char c) { return c != ' '; });
  char* const first = std::find_if_not(cell, end, IsDigit);
  if (first == cell || first - cell > 2 || first == end || !std::string_view("/-.").contains(*first)) return;
  char* const second = std::find_if_not(first + 1, end, IsDigit);
  if (second == end || *second != *first) return;
  *first = *second = '.';
  if (order == DateOrder::kDayFirst) return;
  char* const dot = std::rotate(cell, first + 1, second);
  std::rotate(dot, second - 1, second);
}

}  // namespace

bool LooksLikeValue(std::string_view text) {
  Scaled number;
  Moment moment;
  return ScanNumber(text, 0, number) != Flaw::kMalformed || ScanTimestamp(text, moment) != Flaw::kMalformed;
}

Result<Column> SettleDates(const Column& text, DateOrder order, const Context& context) {
  if (text->type->id() != arrow::Type::STRING || text->length == 0) return text;
  const Strings cells(*text);
  Column settled = text->Copy();
  settled->buffers[2] = LIMNO_TRY(Allocate<char>(cells.offsets[text->length], context));
  char* const bytes = settled->buffers[2]->mutable_data_as<char>();
  for (int64_t row = 0; row < text->length; ++row) {
    char* const cell = bytes + cells.offsets[row];
    SettleDate(cell, std::ranges::copy(cells[row], cell).out, order);
  }
  return settled;
}

}  // namespace limno
