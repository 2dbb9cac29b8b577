#include "model/json_cells.h"

#include <deque>
#include <optional>

#include <arrow/array/builder_binary.h>
#include <nlohmann/json.hpp>

#include "model/buffers.h"
#include "model/number_text.h"
#include "model/schema.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Text = std::optional<std::string_view>;

/// An element of an array, or a member of an object.
struct Member {
  Text key;
  Text value;
};

class JsonSplitter {
 public:
  /// Returns false unless `json` is an object or an array, as `object` asks.
  bool Split(std::string_view json, bool object) {
    rest_ = json;
    members_.clear();
    unescaped_.clear();
    const char close = object ? '}' : ']';
    if (!Accept(object ? '{' : '[')) return false;
    if (Accept(close)) return rest_.empty();
    do {
      Member& member = members_.emplace_back();
      if (object && !(rest_.starts_with('"') && Read(member.key) && Accept(':'))) return false;
      if (!Read(member.value)) return false;
    } while (Accept(','));
    return Accept(close) && rest_.empty();
  }

  std::span<const Member> members() const { return members_; }

 private:
  bool Accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_ = Trim(rest_.substr(1));
    return true;
  }

  // What lies within brackets is checked when its own level is split.
  size_t ValueLength() const {
    int64_t depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < rest_.size(); ++i) {
      const char c = rest_[i];
      if (quoted) {
        quoted = c != '"';
        i += c == '\\';
      } else if (depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}')) {
        return i;
      } else {
        quoted = c == '"';
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
      }
    }
    return 0;
  }

  bool Read(Text& out) {
    const size_t length = ValueLength();
    const std::string_view value = Trim(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (value.starts_with('"')) return Unquote(value, out);
    if (value == "null") return true;
    out = value;
    Scaled number;
    return value.starts_with('[') || value.starts_with('{') || ScanPlainNumber(value, 0, number) || value == "true" ||
           value == "false" || value == "NaN" || value == "Infinity" || value == "-Infinity";
  }

  bool Unquote(std::string_view quoted, Text& out) {
    out = quoted.substr(1, quoted.size() - 2);
    if (!quoted.contains('\\')) return quoted.find('"', 1) == quoted.size() - 1;
    const auto parsed = nlohmann::json::parse(quoted, nullptr, false);
    if (parsed.is_string()) out = unescaped_.emplace_back(parsed.get<std::string>());
    return parsed.is_string();
  }

  std::string_view rest_;
  std::vector<Member> members_;
  std::deque<std::string> unescaped_;
};

using Builders = std::deque<arrow::StringBuilder>;

Status AppendFields(std::span<const Member> members, Fields fields, int64_t row, Builders& children) {
  for (size_t i = 0; i < members.size(); ++i) {
    const size_t field = LIMNO_TRY(ResolveColumn(fields, *members[i].key, i));
    if (children[field].length() > row) return Invalid("\"{}\" is given twice", fields[field].name);
    LIMNO_TRY(children[field].AppendOrNull(members[i].value));
  }
  for (arrow::StringBuilder& child : children) {
    if (child.length() == row) LIMNO_TRY(child.AppendNull());
  }
  return {};
}

Status AppendElements(std::span<const Member> members, Builders& children) {
  for (const Member& member : members) {
    if (member.key) LIMNO_TRY(children.front().Append(*member.key));
    LIMNO_TRY(children.back().AppendOrNull(member.value));
  }
  return {};
}

Result<Column> FinishStruct(Builders& children, Fields fields, int64_t rows) {
  arrow::FieldVector names;
  std::vector<Column> columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    names.push_back(arrow::field(fields[i].name, arrow::utf8()));
    columns.push_back(LIMNO_TRY(children[i].Finish())->data());
  }
  return arrow::ArrayData::Make(arrow::struct_(names), rows, {nullptr}, std::move(columns), 0);
}

}  // namespace

Result<Column> SplitJson(const arrow::ArrayData& text, const DataType& type, const Locator& locate,
                         const Context& context) {
  const Strings cells(text);
  const Validity valid(text);
  Builders children;
  for (size_t i = 0; i < type.children.size(); ++i) children.emplace_back(ArrowPool(context));
  const auto offsets = LIMNO_TRY(Allocate<int32_t>(text.length + 1, context));
  const std::span starts = offsets->mutable_span_as<int32_t>();
  starts[0] = 0;
  std::vector<bool> present(text.length);
  JsonSplitter splitter;
  for (int64_t row = 0; row < text.length; ++row) {
    std::string_view json = cells[row];
    present[row] = valid[row] && !TrimToNull(json);
    if (present[row] && !splitter.Split(json, type.id != TypeId::kArray)) {
      return locate(row, Explain(Flaw::kMalformed, json, type));
    }
    const auto members = present[row] ? splitter.members() : std::span<const Member>();
    const Status appended = type.id == TypeId::kRow ? AppendFields(members, type.children, row, children)
                                                    : AppendElements(members, children);
    if (!appended.ok()) return locate(row, appended.error());
    starts[row + 1] = starts[row] + static_cast<int32_t>(members.size());
  }
  Column split =
      LIMNO_TRY(FinishStruct(children, type.children, type.id == TypeId::kRow ? text.length : starts.back()));
  if (type.id != TypeId::kRow) {
    const Column elements = type.id == TypeId::kArray ? split->child_data[0] : split;
    split = arrow::ArrayData::Make(arrow::list(elements->type), text.length, {nullptr, offsets}, {elements});
  }
  split->buffers[0] = LIMNO_TRY(MakeBitmap(text.length, context, [&](int64_t row) -> bool { return present[row]; }));
  split->null_count = arrow::kUnknownNullCount;
  return split;
}

}  // namespace limno
