#include "paimon/buckets/bucket_writer.h"

#include "paimon/read/sections.h"

namespace limno::paimon {

Result<Column> Inserts(int64_t rows, const Context& context) {
  return Repeat(int64_t{std::to_underlying(RowKind::kInsert)}, KindField().type, rows, context);
}

BucketWriter::BucketWriter(const Store& store, std::optional<MergeRule> rule, int sharers, NewFiles& new_files)
    : store_(store),
      new_files_(new_files),
      has_kinds_(!rule),
      buffer_({.fields = RowFields(store.schema(), false),
               .rule = std::move(rule),
               .bytes = store.schema().options.write_buffer_bytes > 0 ? store.schema().options.write_buffer_bytes
                                                                      : INT64_MAX,
               .open = std::bind_front(&BucketWriter::Open, this),
               .sharers = sharers},
              store.context()) {}

uint32_t BucketWriter::AddDestination(Placement placement) {
  outputs_.emplace_back(std::move(placement));
  return static_cast<uint32_t>(outputs_.size() - 1);
}

Result<RowOutput*> BucketWriter::Open(uint32_t destination, int64_t block_bytes) {
  Output& output = outputs_[destination];
  output.placement.has_kinds = has_kinds_;
  return &output.writer.emplace(LIMNO_TRY(LayoutOf(store_, output.placement, block_bytes)), new_files_,
                                store_.context());
}

Status BucketWriter::Write(Batch rows, Column kinds, std::span<const uint32_t> destinations) {
  if (store_.schema().keyed()) {
    has_kinds_ |= kinds != nullptr;
    rows.columns.push_back(kinds ? std::move(kinds) : LIMNO_TRY(Inserts(rows.rows, store_.context())));
  }
  return buffer_.Add(rows, destinations);
}

Result<Files> BucketWriter::FilesOf(uint32_t destination) const {
  const auto& [placement, writer] = outputs_[destination];
  return writer ? EntriesOf(store_, placement, writer->files()) : Files{};
}

}  // namespace limno::paimon
