#include "table/rolling_writer.h"

#include <algorithm>

#include "model/buffers.h"

namespace limno {
namespace {

// Leaves the closing to the file's owner.
class LentFile final : public OutputFile {
 public:
  explicit LentFile(OutputFile& file) : file_(file) {}
  Status Write(std::string_view bytes) override { return file_.Write(bytes); }
  Status Close() override { return {}; }

 private:
  OutputFile& file_;
};

class LaidOutRows final : public RowSource {
 public:
  LaidOutRows(const RowSource& rows, const FileLayout& layout, const Context& context)
      : rows_(rows), layout_(layout), context_(context) {}

  int64_t rows() const override { return rows_.rows(); }
  int64_t row_bytes() const override { return rows_.row_bytes(); }
  Result<Column> Fetch(size_t column, RowRange range) const override {
    if (const auto* source = std::get_if<size_t>(&layout_.sources[column])) return rows_.Fetch(*source, range);
    return Repeat(std::get<Value>(layout_.sources[column]), layout_.fields[column].type, range.size(), context_);
  }

 private:
  const RowSource& rows_;
  const FileLayout& layout_;
  const Context& context_;
};

Result<std::vector<Value>> ValuesAt(const RowSource& rows, std::span<const size_t> columns, int64_t row) {
  std::vector<Value> values;
  for (const size_t column : columns) values.push_back(ValueAt(*LIMNO_TRY(rows.Fetch(column, {row, row + 1})), 0));
  return values;
}

}  // namespace

Status RollingWriter::Write(const RowSource& rows) {
  const int64_t row_bytes = rows.row_bytes();
  for (int64_t begin = 0; begin < rows.rows();) {
    LIMNO_TRY(context_.CheckCancelled());
    // Rows seldom grow in a file, so this many do not pass the target by much.
    const int64_t room = std::max(layout_.target_bytes - (writer_ ? writer_->bytes() : 0), layout_.target_bytes / 16);
    const int64_t end = begin + std::clamp<int64_t>(room / row_bytes, 1, rows.rows() - begin);
    LIMNO_TRY(Append(rows, {begin, end}));
    if (writer_->bytes() >= layout_.target_bytes) LIMNO_TRY(EndFile());
    begin = end;
  }
  return {};
}

Status RollingWriter::Append(const RowSource& rows, RowRange range) {
  if (!writer_) {
    RolledFile& file = files_.emplace_back(LIMNO_TRY(layout_.next_path()));
    file.first_key = LIMNO_TRY(ValuesAt(rows, layout_.key_columns, range.begin));
    output_ = LIMNO_TRY(new_files_.Create(file.path));
    writer_ = LIMNO_TRY(
        NewFileWriter(layout_.format, std::make_unique<LentFile>(*output_), layout_.fields, layout_.options, context_));
    if (!layout_.indexes.empty()) indexes_.emplace(layout_.indexes, context_);
  }
  if (indexes_) LIMNO_TRY(indexes_->Add([&](size_t column) { return rows.Fetch(column, range); }));
  LIMNO_TRY(writer_->Write(LaidOutRows(rows, layout_, context_), range));
  RolledFile& file = files_.back();
  file.rows += range.size();
  file.last_key = LIMNO_TRY(ValuesAt(rows, layout_.key_columns, range.end - 1));
  if (layout_.kind_column) {
    const Column kinds = LIMNO_TRY(rows.Fetch(*layout_.kind_column, range));
    file.retractions += std::ranges::count_if(std::span(kinds->GetValues<int8_t>(1), range.size()), IsRetraction);
  }
  return {};
}

Status RollingWriter::EndFile() {
  files_.back().written = LIMNO_TRY(std::exchange(writer_, nullptr)->Finish());
  if (unclosed_) LIMNO_TRY(unclosed_->Close());
  unclosed_ = std::move(output_);
  return indexes_ ? EndIndexes(files_.back()) : Status();
}

Status RollingWriter::EndIndexes(RolledFile& file) {
  std::optional<std::string> container = LIMNO_TRY(indexes_->Finish());
  file.has_index_file = container && std::ssize(*container) > layout_.embedded_index_bytes;
  if (file.has_index_file) return new_files_.Write(std::format("{}{}", file.path, kIndexSuffix), *container);
  file.embedded_index = std::move(container);
  return {};
}

Status RollingWriter::Finish() {
  if (writer_) LIMNO_TRY(EndFile());
  if (unclosed_) LIMNO_TRY(std::exchange(unclosed_, nullptr)->Close());
  return {};
}

}  // namespace limno
