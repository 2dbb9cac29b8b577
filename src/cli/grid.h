#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace limno::cli {

/// Lines up text in columns, under a heading.
class Grid {
 public:
  struct Heading {
    std::string title;
    bool right_aligned = false;
  };

  /// Cells wider than `max_width` are shortened.
  explicit Grid(std::vector<Heading> headings, int max_width = INT32_MAX);

  void Add(std::vector<std::string> cells);
  size_t pending_rows() const { return rows_.size(); }
  /// The rows added since the last call, and the first time the heading. Later rows can only widen a column.
  std::string Take();

 private:
  void AppendLine(std::string& out, const std::vector<std::string>& cells) const;

  std::vector<Heading> headings_;
  int max_width_;
  std::vector<int> widths_;
  std::vector<std::vector<std::string>> rows_;
  bool started_ = false;
};

}  // namespace limno::cli
