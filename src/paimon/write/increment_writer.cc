#include "paimon/write/increment_writer.h"

#include <algorithm>
#include <ranges>

#include "paimon/metadata/binary_row.h"
#include "paimon/read/sections.h"

namespace limno::paimon {

Result<std::unique_ptr<IncrementWriter>> IncrementWriter::New(SnapshotFiles& base, NewFiles& new_files,
                                                              const WriteOptions& /*options*/, int64_t sequence_gap) {
  std::optional<MergeRule> rule;
  if (base.store().schema().keyed()) rule = LIMNO_TRY(RuleOf(base.store().schema()));
  return std::unique_ptr<IncrementWriter>(new IncrementWriter(base, new_files, std::move(rule), sequence_gap));
}

IncrementWriter::IncrementWriter(SnapshotFiles& base, NewFiles& new_files, std::optional<MergeRule> rule,
                                 int64_t sequence_gap)
    : base_(base),
      new_files_(new_files),
      schema_(base.store().schema()),
      context_(base.store().context()),
      sequence_gap_(sequence_gap),
      buffer_({.fields = RowFields(schema_, false),
               .rule = std::move(rule),
               .bytes = schema_.options.write_buffer_bytes > 0 ? schema_.options.write_buffer_bytes : INT64_MAX,
               .open = std::bind_front(&IncrementWriter::Open, this)},
              context_) {}

Result<RowOutput*> IncrementWriter::Open(uint32_t destination, int64_t block_bytes) {
  Output& output = outputs_[destination];
  output.placement.has_kinds = has_kinds_;
  return &output.writer.emplace(LIMNO_TRY(LayoutOf(base_.store(), output.placement, block_bytes)), new_files_,
                                context_);
}

std::vector<Column> IncrementWriter::ColumnsOf(const Batch& rows, Fields fields) const {
  std::vector<Column> columns;
  for (const Field& field : fields) columns.push_back(rows.columns[PositionOf(schema_.fields, field.id)]);
  return columns;
}

Result<IncrementWriter::Target*> IncrementWriter::TargetOf(std::string_view row) {
  if (const auto found = targets_.find(row); found != targets_.end()) return &found->second;
  Target& target = targets_[rows_.emplace_back(row)];
  const std::string stored = StoredRow(row, schema_.partition.size());
  if (!schema_.bucketed()) target.unread = LIMNO_TRY(NewPartition(base_.store(), stored));
  target.partition = schema_.bucketed() ? LIMNO_TRY(base_.Find(stored)) : &target.unread;
  target.bucket_count = target.partition->BucketCount(static_cast<int32_t>(schema_.options.bucket));
  if (schema_.dynamic_buckets()) target.index = LIMNO_TRY(HashIndex::Load(base_.store(), *target.partition));
  return &target;
}

Result<std::vector<IncrementWriter::Target*>> IncrementWriter::TargetsOf(const Batch& rows) {
  const int64_t count = schema_.partition.empty() ? 1 : rows.rows;
  const Column encoded = LIMNO_TRY(EncodeRows(schema_.partition, ColumnsOf(rows, schema_.partition), count, context_));
  const Strings partitions(*encoded);
  std::vector<Target*> targets(count);
  for (int64_t row = 0; row < count; ++row) {
    const bool same = row > 0 && partitions[row] == partitions[row - 1];
    targets[row] = same ? targets[row - 1] : LIMNO_TRY(TargetOf(partitions[row]));
  }
  if (std::ranges::count(targets, targets[0]) == count) targets.resize(1);
  return targets;
}

Result<std::vector<int32_t>> IncrementWriter::BucketsOf(const Batch& rows, std::span<Target* const> targets) {
  const auto has_choice = [](const Target* target) { return target->index || target->bucket_count > 1; };
  if (std::ranges::none_of(targets, has_choice)) return std::vector<int32_t>{0};
  std::vector<int32_t> buckets =
      LIMNO_TRY(HashRows(schema_.bucket_key, ColumnsOf(rows, schema_.bucket_key), rows.rows, context_));
  for (size_t begin = 0, end = 0; begin < buckets.size(); begin = end) {
    Target& target = *targets[begin];
    while (end < targets.size() && targets[end] == &target) ++end;
    if (targets.size() == 1) end = buckets.size();
    const std::span<int32_t> hashes = std::span(buckets).subspan(begin, end - begin);
    if (target.index) {
      LIMNO_TRY(target.index->Assign(hashes));
    } else {
      for (int32_t& hash : hashes) hash = BucketOf(hash, target.bucket_count);
    }
  }
  return buckets;
}

uint32_t IncrementWriter::DestinationOf(Target& target, int32_t bucket) {
  const auto [found, is_new] = target.destinations.try_emplace(bucket, outputs_.size());
  if (is_new) {
    outputs_.emplace_back(Placement{.partition = target.partition,
                                    .bucket = bucket,
                                    .total_buckets = target.bucket_count,
                                    .sequence = target.partition->NextSequence(bucket) + sequence_gap_});
  }
  return found->second;
}

Status IncrementWriter::Write(Batch rows, Column kinds) {
  const std::vector<Target*> targets = LIMNO_TRY(TargetsOf(rows));
  const std::vector<int32_t> buckets = LIMNO_TRY(BucketsOf(rows, targets));
  std::vector<uint32_t> destinations(std::max(targets.size(), buckets.size()));
  for (size_t row = 0; row < destinations.size(); ++row) {
    destinations[row] = DestinationOf(*targets[targets.size() == 1 ? 0 : row], buckets[buckets.size() == 1 ? 0 : row]);
  }
  has_kinds_ |= kinds != nullptr;
  if (schema_.keyed() && !kinds) kinds = LIMNO_TRY(Repeat(int64_t{0}, KindField().type, rows.rows, context_));
  if (schema_.keyed()) rows.columns.push_back(std::move(kinds));
  return buffer_.Add(rows, destinations);
}

Result<std::vector<Increment>> IncrementWriter::Finish() {
  LIMNO_TRY(buffer_.Finish());
  std::vector<Increment> increments;
  for (const std::string& row : rows_) {
    const Target& target = targets_.at(row);
    Increment& increment = increments.emplace_back(target.partition->row);
    for (const uint32_t destination : target.destinations | std::views::values) {
      const auto& [placement, writer] = outputs_[destination];
      increment.files.append_range(LIMNO_TRY(EntriesOf(base_.store(), placement, writer->files())));
    }
    std::ranges::stable_sort(increment.files, {}, &ManifestEntry::bucket);
    if (!target.index) continue;
    increment.indexes_seen = target.partition->HashIndexes();
    increment.indexes = LIMNO_TRY(target.index->WriteChanged(new_files_));
  }
  return increments;
}

}  // namespace limno::paimon
