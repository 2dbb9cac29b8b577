#include "cli/grid.h"

#include <algorithm>
#include <utility>

#include "cli/terminal.h"

namespace limno::cli {
namespace {

// One long value must not pad every other row to its length.
constexpr int kMaxPaddedWidth = 100;

}  // namespace

Grid::Grid(std::vector<Heading> headings, int max_width)
    : headings_(std::move(headings)), max_width_(max_width), widths_(headings_.size()) {
  std::vector<std::string> titles;
  titles.reserve(headings_.size());
  for (const Heading& heading : headings_) titles.push_back(heading.title);
  Add(std::move(titles));
}

void Grid::Add(std::vector<std::string> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = Shorten(Printable(cells[i]), max_width_);
    widths_[i] = std::clamp(Width(cells[i]), widths_[i], kMaxPaddedWidth);
  }
  rows_.push_back(std::move(cells));
}

std::string Grid::Take() {
  if (!std::exchange(started_, true)) {
    std::vector<std::string> rule(widths_.size());
    for (size_t i = 0; i < rule.size(); ++i) {
      for (int column = 0; column < widths_[i]; ++column) rule[i] += "─";
    }
    rows_.insert(rows_.begin() + 1, std::move(rule));
  }
  std::string text;
  for (const std::vector<std::string>& cells : std::exchange(rows_, {})) AppendLine(text, cells);
  return text;
}

void Grid::AppendLine(std::string& out, const std::vector<std::string>& cells) const {
  size_t owed = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const int padding = std::max(widths_[i] - Width(cells[i]), 0);
    if (headings_[i].right_aligned) owed += padding;
    if (!cells[i].empty()) out.append(std::exchange(owed, 0), ' ').append(cells[i]);
    owed += headings_[i].right_aligned ? 2 : padding + 2;
  }
  out += '\n';
}

}  // namespace limno::cli
