#include "api/merging_writer.h"

#include <algorithm>

#include <arrow/record_batch.h>

#include "base/try.h"
#include "table/reader.h"

namespace limno {
namespace {

bool SameFields(Fields a, Fields b) { return std::ranges::equal(a, b, SameValues, &Field::type, &Field::type); }

}  // namespace

Result<std::unique_ptr<MergingWriter>> MergingWriter::Open(std::shared_ptr<const TableFormat> format,
                                                           WriteOptions options) {
  TableDefinition table = LIMNO_TRY(format->Definition());
  if (table.format == "paimon" && !options.branch.empty()) {
    return Unsupported("the schema of the branch \"{}\" cannot be merged; alter the branch first", options.branch);
  }
  options.merge_schema = false;
  // What would keep the real writer from starting should not wait until the table was altered.
  LIMNO_TRY(format->NewWriter(options));
  return std::make_unique<MergingWriter>(std::move(format), std::move(options), std::move(table));
}

MergingWriter::MergingWriter(std::shared_ptr<const TableFormat> format, WriteOptions options, TableDefinition table)
    : format_(std::move(format)),
      options_(std::move(options)),
      merge_(std::move(table)),
      room_(format_->context().memory_limit() / 4) {}

Result<Batch> MergingWriter::Admit(const arrow::RecordBatch& batch, const RowNamer& name_row) {
  const Context& context = format_->context();
  if (!last_input_ || !last_input_->Equals(*batch.schema())) {
    last_input_ = batch.schema();
    input_ = LIMNO_TRY(FromArrow(*last_input_));
    LIMNO_TRY(merge_.Add(input_));
    merge_.Widen(input_);
  }
  if (Result<Batch> rows = ConvertBatch(batch, schema(), name_row, context); rows.ok()) return rows;
  LIMNO_TRY(merge_.WidenToFit(LIMNO_TRY(ConvertBatch(batch, merge_.Loosened(), name_row, context)), input_, context));
  return ConvertBatch(batch, schema(), name_row, context);
}

Status MergingWriter::Write(Batch rows, Column kinds) {
  Schema fields = schema();
  if (kinds) {
    fields.push_back({.name = "", .type = {.id = TypeId::kTinyInt}});
    rows.columns.push_back(std::move(kinds));
  }
  for (int32_t id = 0; Field& field : fields) field.id = id++;
  if (stretches_.empty() || !SameFields(stretches_.back().fields, fields)) {
    if (!stretches_.empty() && stretches_.back().spill) LIMNO_TRY(stretches_.back().spill->Finish());
    stretches_.push_back({std::move(fields)});
  }
  Stretch& stretch = stretches_.back();
  room_ -= BytesOf(rows);
  if (room_ >= 0) {
    stretch.batches.push_back(std::move(rows));
    return {};
  }
  const Context& context = format_->context();
  const int64_t block_bytes = std::min<int64_t>(context.memory_limit() / 32, 32 << 20);
  if (!stretch.spill) stretch.spill = LIMNO_TRY(SpillWriter::Open(stretch.fields, block_bytes, context));
  return stretch.spill->Write(BatchSource(std::move(rows)));
}

Result<CommitMessages> MergingWriter::Finish() {
  if (!stretches_.empty() && stretches_.back().spill) LIMNO_TRY(stretches_.back().spill->Finish());
  LIMNO_TRY(merge_.Apply([&] { return format_->Definition(); },
                         [&](const auto& changes) { return format_->Alter(changes); }));
  const std::unique_ptr<RowWriter> writer = LIMNO_TRY(format_->NewWriter(options_));
  for (; !stretches_.empty(); stretches_.pop_front()) LIMNO_TRY(Replay(std::move(stretches_.front()), *writer));
  return writer->Finish();
}

Status MergingWriter::Replay(Stretch stretch, RowWriter& writer) const {
  const bool has_kinds = !options_.row_kind_column.empty();
  const auto columns = ToArrow(Fields(stretch.fields).first(stretch.fields.size() - has_kinds));
  ReadPlan plan{.fields = stretch.fields, .filter_fields = stretch.fields, .ordered = true, .sharers = 4};
  plan.batches = std::move(stretch.batches);
  if (stretch.spill) plan.Add(stretch.spill->segment());
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), format_->context());
  while (std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    const Column kinds = has_kinds ? batch->columns.back() : nullptr;
    batch->columns.resize(columns->num_fields());
    const auto rows = arrow::RecordBatch::Make(columns, batch->rows, std::move(batch->columns));
    const auto name_row = [](int64_t /*row*/) { return "a row"; };
    LIMNO_TRY(writer.Write(LIMNO_TRY(ConvertBatch(*rows, writer.schema(), name_row, format_->context())), kinds));
  }
  return {};
}

}  // namespace limno
