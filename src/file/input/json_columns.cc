#include "file/input/json_columns.h"

#include <arrow/record_batch.h>

#include "model/buffers.h"
#include "model/characters.h"
#include "model/json_text.h"

namespace limno {

JsonColumn::JsonColumn(const Context& context, bool quoted)
    : validity_(ArrowPool(context)), starts_(ArrowPool(context)), bytes_(ArrowPool(context)), quoted_(quoted) {}

Status JsonColumn::FillTo(int64_t rows) {
  LIMNO_TRY(starts_.Append(rows - this->rows(), static_cast<int32_t>(bytes_.length())));
  LIMNO_TRY(validity_.Append(rows - this->rows(), false));
  return {};
}

Status JsonColumn::Put(int64_t row, const JsonMember& member) {
  if (row > rows()) LIMNO_TRY(FillTo(row));
  if (row == validity_.capacity()) LIMNO_TRY(validity_.Reserve(row + 1));
  validity_.UnsafeAppend(member.kind != kJsonNull);
  LIMNO_TRY(starts_.Append(static_cast<int32_t>(bytes_.length())));
  const std::string_view text = quoted_ && member.kind == kJsonText ? JsonText(member.value) : member.value;
  if (member.kind != kJsonNull && !text.empty()) LIMNO_TRY(bytes_.Append(text));
  kinds_ |= member.kind;
  return {};
}

Result<Column> JsonColumn::Finish(int64_t rows) {
  LIMNO_TRY(FillTo(rows));
  LIMNO_TRY(starts_.Append(static_cast<int32_t>(bytes_.length())));
  const int64_t nulls = validity_.false_count();
  arrow::BufferVector buffers{LIMNO_TRY(validity_.Finish(/*shrink_to_fit=*/false))};
  buffers.push_back(LIMNO_TRY(starts_.Finish(/*shrink_to_fit=*/false)));
  buffers.push_back(LIMNO_TRY(bytes_.Finish()));
  return arrow::ArrayData::Make(arrow::utf8(), rows, std::move(buffers), nulls);
}

Status JsonColumns::Add(std::span<const JsonMember> object) {
  // Keys mostly come in the order in which they were first seen.
  size_t position = 0;
  for (const JsonMember& member : object) {
    if (position == keys_.size() || keys_[position] != member.key)
      position = LIMNO_TRY(Find(member.key, object.size()));
    if (columns_[position].rows() > rows_) return Invalid("the key \"{}\" is given twice", Excerpt(member.key));
    LIMNO_TRY(columns_[position++].Put(rows_, member));
  }
  ++rows_;
  return {};
}

Result<size_t> JsonColumns::Find(std::string_view key, size_t object_size) {
  const auto [found, is_new] = positions_.try_emplace(sought_.assign(key), keys_.size());
  if (!is_new) return found->second;
  if (!IsUtf8(key)) return Invalid("the key \"{}\" is not UTF-8; save the file as UTF-8", Excerpt(key));
  widest_ = std::max(widest_, object_size);
  if (keys_.size() >= widest_ + kMaxStrayKeys) {
    return Invalid("the rows have more than {} different keys, and each would be a column", kMaxStrayKeys);
  }
  keys_.emplace_back(key);
  columns_.emplace_back(context_, takes_json_ && takes_json_(key));
  return found->second;
}

Result<Rows> JsonColumns::Finish() {
  Rows rows;
  arrow::FieldVector fields;
  std::vector<Column> columns;
  for (size_t i = 0; i < keys_.size(); ++i) {
    fields.push_back(arrow::field(keys_[i], arrow::utf8()));
    columns.push_back(LIMNO_TRY(columns_[i].Finish(rows_)));
    rows.json_kinds.push_back(columns_[i].kinds());
  }
  rows.batch = arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows_, std::move(columns));
  return rows;
}

}  // namespace limno
