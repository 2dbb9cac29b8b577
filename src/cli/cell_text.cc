#include "cli/cell_text.h"

#include <array>
#include <charconv>
#include <cmath>

#include "model/schema.h"
#include "model/value_text.h"
#include "model/variant/json.h"

namespace limno::cli {
namespace {

using enum TypeId;

constexpr auto kNeedsQuotes = [] {
  std::array<uint8_t, 256> needs{};
  for (int c = 0; c < ' '; ++c) needs[c] = 1;
  // With every usual delimiter in quotes, no reader can take the wrong one.
  needs['"'] = needs['\\'] = needs[','] = needs[';'] = needs['|'] = 1;
  return needs;
}();

bool NeedsQuotes(std::string_view text) {
  uint8_t needs = 0;
  for (const char c : text) needs |= kNeedsQuotes[static_cast<uint8_t>(c)];
  return needs != 0;
}

// Replaces what `append` adds to `out` with what `quote` makes of it.
template <typename Append>
void AppendQuoted(std::string& out, void (*quote)(std::string&, std::string_view), Append&& append) {
  thread_local std::string plain;
  const size_t start = out.size();
  append();
  plain.assign(out, start);
  out.resize(start);
  quote(out, plain);
}

}  // namespace

void AppendCsvText(std::string& out, std::string_view text) {
  if (!text.empty() && text.front() != ' ' && text.back() != ' ' && !NeedsQuotes(text)) {
    out += text;
    return;
  }
  out += '"';
  for (size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    out.append(text.substr(0, quote + 1)) += '"';
    text.remove_prefix(quote + 1);
  }
  out.append(text) += '"';
}

CellText::CellText(const arrow::ArrayData& column, const DataType& type)
    : column_(column), type_(type), valid_(column) {
  const bool is_map = type.id == kMap || type.id == kMultiset;
  const arrow::ArrayData& parent = is_map ? *column.child_data[0] : column;
  for (size_t i = 0; i < type.children.size(); ++i)
    children_.emplace_back(*parent.child_data[i], type.children[i].type);
}

void CellText::AppendPlain(std::string& out, int64_t row) const {
  const auto append_integer = [&](auto value) {
    std::array<char, 20> digits;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
  };
  switch (type_.id) {
    case kChar:
    case kVarChar:
      out += Strings(column_)[row];
      return;
    case kInt:
      return append_integer(column_.GetValues<int32_t>(1)[row]);
    case kBigInt:
      return append_integer(column_.GetValues<int64_t>(1)[row]);
    default:
      return IsNested(type_) ? AppendNested(out, row) : AppendValue(out, ValueAt(column_, row), type_);
  }
}

void CellText::AppendCsv(std::string& out, int64_t row) const {
  if (is_null(row)) return;
  if (type_.id == kVarChar || type_.id == kChar) return AppendCsvText(out, Strings(column_)[row]);
  if (!IsNested(type_)) return AppendPlain(out, row);
  AppendQuoted(out, AppendCsvText, [&] { AppendNested(out, row); });
}

void CellText::AppendJson(std::string& out, int64_t row) const {
  if (is_null(row)) {
    out += "null";
  } else if (type_.id == kVarChar || type_.id == kChar) {
    AppendJsonText(out, Strings(column_)[row]);
  } else if (type_.id == kDouble  ? std::isfinite(column_.GetValues<double>(1)[row])
             : type_.id == kFloat ? std::isfinite(column_.GetValues<float>(1)[row])
                                  : type_.id <= kDecimal || IsNested(type_)) {
    AppendPlain(out, row);
  } else {
    // Only the `\x` of binary needs an escape.
    out += type_.id == kBinary || type_.id == kVarBinary ? "\"\\" : "\"";
    AppendPlain(out, row);
    out += '"';
  }
}

void CellText::AppendNested(std::string& out, int64_t row) const {
  if (type_.id == kVariant) return AppendVariantJson(out, column_, row);
  out += type_.id == kArray ? '[' : '{';
  if (type_.id == kRow) {
    for (size_t i = 0; i < children_.size(); ++i) {
      if (i > 0) out += ',';
      AppendJsonText(out, type_.children[i].name);
      children_[i].AppendJson(out += ':', column_.offset + row);
    }
  } else {
    const int32_t* offsets = column_.GetValues<int32_t>(1) + row;
    const int64_t shift = type_.id == kArray ? 0 : column_.child_data[0]->offset;
    for (int64_t i = offsets[0]; i < offsets[1]; ++i) {
      if (i > offsets[0]) out += ',';
      if (type_.id != kArray) {
        AppendQuoted(out, AppendJsonText, [&] { children_[0].AppendPlain(out, shift + i); });
        out += ':';
      }
      children_.back().AppendJson(out, shift + i);
    }
  }
  out += type_.id == kArray ? ']' : '}';
}

}  // namespace limno::cli
