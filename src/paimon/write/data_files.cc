#include "paimon/write/data_files.h"

#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/paths.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/sections.h"
#include "paimon/shredding.h"

namespace limno::paimon {
namespace {

constexpr int32_t kKeyIdOffset = INT32_MAX / 2;
constexpr size_t kKeyBoundLength = 128;

Status SetValueStats(const Store& store, std::span<const ColumnStats> stats, DataFile& file) {
  const TableSchema& schema = store.schema();
  Schema fields;
  std::vector<ColumnStats> kept;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    const auto own = schema.raw_options.find(std::format("fields.{}.stats-mode", field.name));
    const StatsMode mode =
        LIMNO_TRY(ParseStatsMode(own == schema.raw_options.end() ? schema.options.stats_mode : own->second));
    if (!mode.counts && schema.options.dense_stats) continue;
    fields.push_back(field);
    kept.push_back(mode.length > 0 ? TruncateBounds(stats[i], field.type, mode.length) : ColumnStats{});
    if (mode.counts) kept.back().null_count = stats[i].null_count;
  }
  if (fields.size() < schema.fields.size()) file.stats_columns = FieldNames(fields);
  file.value_stats = LIMNO_TRY(EncodeStats(fields, kept, store.context()));
  return {};
}

Result<DataFile> Describe(const Store& store, const Placement& placement, const RolledFile& rolled) {
  const TableSchema& schema = store.schema();
  const Context& context = store.context();
  const std::span<const ColumnStats> stats = rolled.written.stats;
  std::vector<ColumnStats> key_stats;
  key_stats.reserve(schema.key.size());
  for (size_t i = 0; i < schema.key.size(); ++i) {
    key_stats.push_back(TruncateBounds(stats[i], schema.key[i].type, kKeyBoundLength));
  }
  DataFile file{
      .name = rolled.path.substr(BucketDirectory(placement.partition->directory, placement.bucket).size() + 1),
      .bytes = rolled.written.bytes,
      .rows = rolled.rows,
      .min_key = LIMNO_TRY(EncodeRow(schema.key, rolled.first_key, context)),
      .max_key = LIMNO_TRY(EncodeRow(schema.key, rolled.last_key, context)),
      .key_stats = LIMNO_TRY(EncodeStats(schema.key, key_stats, context)),
      .schema_id = schema.id,
      .level = placement.level,
      .creation_millis = context.clock().NowMillis(),
      .retractions = rolled.retractions,
      .source = placement.compacted ? 1 : 0,
  };
  if (schema.keyed()) {
    file.min_sequence = std::get<int64_t>(stats[schema.key.size()].min);
    file.max_sequence = std::get<int64_t>(stats[schema.key.size()].max);
  }
  LIMNO_TRY(SetValueStats(store, stats.last(schema.fields.size()), file));
  return file;
}

}  // namespace

Schema RowFields(const TableSchema& schema, bool with_sequence) {
  Schema fields = schema.fields;
  if (schema.keyed()) fields.push_back(KindField());
  if (schema.keyed() && with_sequence) fields.push_back(SequenceField());
  return fields;
}

Result<FileLayout> LayoutOf(const Store& store, const Placement& placement, int64_t block_bytes) {
  const TableSchema& schema = store.schema();
  FileLayout layout{.format = placement.format.value_or(*ParseFileFormat(schema.options.file_format)),
                    .options = schema.file_options(),
                    .target_bytes = schema.options.target_file_bytes};
  layout.options.block_bytes = std::min(layout.options.block_bytes, block_bytes);
  layout.options.shredding = LIMNO_TRY(ShreddingOf(schema));
  layout.next_path = [store,
                      prefix = placement.prefix.value_or(placement.changelog ? schema.options.changelog_prefix
                                                                             : schema.options.file_prefix),
                      directory = BucketDirectory(placement.partition->directory, placement.bucket),
                      extension = FileExtension(layout.format)] {
    return std::format("{}/{}.{}", directory, store.NewName(prefix), extension);
  };
  using Source = std::variant<size_t, Value>;
  const auto add = [&](Field field, Source source) {
    layout.fields.push_back(std::move(field));
    layout.sources.push_back(std::move(source));
  };
  for (const Field& field : schema.key) {
    layout.key_columns.push_back(PositionOf(schema.fields, field.id));
    add({field.id + kKeyIdOffset, "_KEY_" + field.name, field.type}, layout.key_columns.back());
  }
  if (const size_t kinds = schema.fields.size(); schema.keyed()) {
    add(SequenceField(), placement.sequence ? Source(Value(*placement.sequence)) : Source(kinds + 1));
    add(KindField(), placement.has_kinds ? Source(kinds) : Source(Value(int64_t{0})));
    if (placement.has_kinds) layout.kind_column = kinds;
  }
  for (size_t i = 0; i < schema.fields.size(); ++i) add(schema.fields[i], i);
  return layout;
}

Result<Files> EntriesOf(const Store& store, const Placement& placement, std::span<const RolledFile> files) {
  Files entries;
  for (const RolledFile& file : files) {
    entries.push_back(std::make_shared<const ManifestEntry>(ManifestEntry{
        .partition = placement.partition->row,
        .bucket = placement.bucket,
        .total_buckets = placement.total_buckets,
        .file = LIMNO_TRY(Describe(store, placement, file)),
    }));
  }
  return entries;
}

}  // namespace limno::paimon
