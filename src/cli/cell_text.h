#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/buffers.h"
#include "model/json_text.h"

namespace limno::cli {

/// Spells the values of a column so that `limno write` reads them back. Nested values are JSON in every style.
class CellText {
 public:
  /// Both outlive it.
  CellText(const arrow::ArrayData& column, const DataType& type);

  bool is_null(int64_t row) const { return !valid_[row]; }

  /// Of a value that is not null.
  void AppendPlain(std::string& out, int64_t row) const;
  /// Null is nothing at all, and the empty string is `""`.
  void AppendCsv(std::string& out, int64_t row) const;
  void AppendJson(std::string& out, int64_t row) const;

 private:
  void AppendNested(std::string& out, int64_t row) const;

  const arrow::ArrayData& column_;
  const DataType& type_;
  Validity valid_;
  std::vector<CellText> children_;
};

void AppendCsvText(std::string& out, std::string_view text);

}  // namespace limno::cli
