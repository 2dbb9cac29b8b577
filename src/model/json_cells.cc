#include "model/json_cells.h"

#include <deque>

#include <arrow/array/builder_binary.h>

#include "model/buffers.h"
#include "model/json_splitter.h"
#include "model/json_text.h"
#include "model/schema.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Builders = std::deque<arrow::StringBuilder>;

arrow::Status AppendValue(const JsonMember& member, const DataType& type, arrow::StringBuilder& builder) {
  if (member.kind == kJsonText && type.id == TypeId::kVariant) return builder.Append(JsonText(member.value));
  return member.kind == kJsonNull ? builder.AppendNull() : builder.Append(member.value);
}

Status AppendFields(std::span<const JsonMember> members, Fields fields, int64_t row, Builders& children) {
  for (size_t i = 0; i < members.size(); ++i) {
    const size_t field = LIMNO_TRY(ResolveColumn(fields, members[i].key, i));
    if (children[field].length() > row) return Invalid("\"{}\" is given twice", fields[field].name);
    LIMNO_TRY(AppendValue(members[i], fields[field].type, children[field]));
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<std::string>& otherwise = fields[i].write_default;
    if (children[i].length() == row) LIMNO_TRY(otherwise ? children[i].Append(*otherwise) : children[i].AppendNull());
  }
  return {};
}

Status AppendElements(std::span<const JsonMember> members, Fields fields, Builders& children) {
  for (const JsonMember& member : members) {
    if (children.size() == 2) LIMNO_TRY(children.front().Append(member.key));
    LIMNO_TRY(AppendValue(member, fields.back().type, children.back()));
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
    const auto members = present[row] ? splitter.members() : std::span<const JsonMember>();
    const Status appended = type.id == TypeId::kRow ? AppendFields(members, type.children, row, children)
                                                    : AppendElements(members, type.children, children);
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
