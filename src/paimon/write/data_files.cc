#include "paimon/write/data_files.h"

#include <cmath>

#include "model/domain.h"
#include "paimon/life/time_pattern.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/paths.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/sections.h"
#include "paimon/shredding.h"
#include "paimon/write/file_options.h"

namespace limno::paimon {
namespace {

constexpr int32_t kKeyIdOffset = INT32_MAX / 2;
constexpr size_t kKeyBoundLength = 128;

// As Hadoop spells it.
std::string CodecSuffix(const std::string& codec) {
  if (codec == "zstd") return ".zst";
  if (codec == "gzip") return ".gz";
  return codec == "none" ? "" : "." + codec;
}

// Each file goes into the next of the directories. The first is chosen by chance, as most writers make only one file.
Result<std::function<Result<std::string>()>> PathsOf(const Store& store, const Placement& placement,
                                                     std::string suffix) {
  const Options& options = store.schema().options;
  const std::string own = BucketDirectory(placement.partition->directory, placement.bucket);
  std::vector<std::string> directories = LIMNO_TRY(ExternalTargets(options));
  for (std::string& directory : directories) directory += own.substr(store.root().size());
  if (directories.empty()) directories = {own};
  std::string prefix = placement.prefix.value_or(placement.changelog ? options.changelog_prefix : options.file_prefix);
  return [store, directories = std::move(directories), prefix = std::move(prefix), suffix = std::move(suffix),
          turn = std::optional<size_t>()]() mutable {
    const std::string name = store.NewName(prefix);
    turn = turn ? *turn + 1 : std::hash<std::string>()(name) % directories.size();
    return std::format("{}/{}{}", directories[*turn % directories.size()], name, suffix);
  };
}

void SetPath(const Placement& placement, const RolledFile& rolled, DataFile& file) {
  const std::string own = BucketDirectory(placement.partition->directory, placement.bucket) + "/";
  const bool external = !rolled.path.starts_with(own);
  file.name = rolled.path.substr(external ? rolled.path.rfind('/') + 1 : own.size());
  if (external) file.external_path = "file:" + rolled.path;
  if (rolled.has_index_file) file.extra_files = {std::format("{}{}", file.name, kIndexSuffix)};
}

Status SetKeys(const Store& store, const Placement& placement, const RolledFile& rolled, DataFile& file) {
  const Schema& key = store.schema().key;
  const bool sorted = !placement.changelog && placement.bucket != kPostponedBucket;
  std::vector<Value> least = rolled.first_key;
  std::vector<Value> greatest = rolled.last_key;
  std::vector<ColumnStats> key_stats;
  for (size_t i = 0; i < key.size(); ++i) {
    const ColumnStats& stats = rolled.written.stats[i];
    key_stats.push_back(TruncateBounds(stats, key[i].type, kKeyBoundLength));
    if (sorted) continue;
    // The bounds of the columns also bound the keys. Statistics of reals leave out NaN and the sign of zero.
    least[i] = IsReal(key[i].type) ? Value(-HUGE_VAL) : stats.min;
    greatest[i] = IsReal(key[i].type) ? Value(double{NAN}) : stats.max;
  }
  file.min_key = LIMNO_TRY(EncodeRow(key, least, store.context()));
  file.max_key = LIMNO_TRY(EncodeRow(key, greatest, store.context()));
  file.key_stats = LIMNO_TRY(EncodeStats(key, key_stats, store.context()));
  return {};
}

Status SetValueStats(const Store& store, const Placement& placement, std::span<const ColumnStats> stats,
                     DataFile& file) {
  const TableSchema& schema = store.schema();
  const DataFileOptions options = LIMNO_TRY(FileOptionsOf(schema));
  const std::string_view usual =
      options.stats_mode.For(placement.changelog, placement.level, schema.options.stats_mode);
  Schema fields;
  std::vector<ColumnStats> kept;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    const auto own = schema.raw_options.find(std::format("fields.{}.stats-mode", field.name));
    const std::string_view inherited = i < static_cast<size_t>(options.columns_with_stats) ? usual : "none";
    const StatsMode mode = LIMNO_TRY(ParseStatsMode(own == schema.raw_options.end() ? inherited : own->second));
    if (!mode.counts && schema.options.dense_stats) continue;
    fields.push_back(field);
    kept.push_back(mode.length > 0 ? TruncateBounds(stats[i], field.type, mode.length) : ColumnStats{});
    if (mode.counts) kept.back().null_count = stats[i].null_count;
  }
  if (fields.size() < schema.fields.size()) file.stats_columns = FieldNames(fields);
  file.value_stats = LIMNO_TRY(EncodeStats(fields, kept, store.context()));
  return {};
}

Result<DataFile> Describe(const Store& store, const Placement& placement, const RolledFile& rolled,
                          int64_t rows_before) {
  const TableSchema& schema = store.schema();
  const std::span<const ColumnStats> stats = rolled.written.stats;
  DataFile file{
      .bytes = rolled.written.bytes,
      .rows = rolled.rows,
      .schema_id = schema.id,
      .level = placement.level,
      .creation_millis = LIMNO_TRY(WallClock(store.context().clock().NowMillis())),
      .retractions = rolled.retractions,
      .embedded_index = rolled.embedded_index,
      .source = placement.compacted ? 1 : 0,
  };
  if (schema.keyed()) {
    file.min_sequence = std::get<int64_t>(stats[schema.key.size()].min);
    file.max_sequence = std::get<int64_t>(stats[schema.key.size()].max);
  } else if (placement.sequence) {
    file.min_sequence = *placement.sequence + rows_before;
    file.max_sequence = file.min_sequence + file.rows - 1;
  }
  SetPath(placement, rolled, file);
  LIMNO_TRY(SetKeys(store, placement, rolled, file));
  LIMNO_TRY(SetValueStats(store, placement, stats.last(schema.fields.size()), file));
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
  const DataFileOptions options = LIMNO_TRY(FileOptionsOf(schema));
  const std::string& format = options.format.For(placement.changelog, placement.level, schema.options.file_format);
  FileLayout layout{.format = placement.format.value_or(LIMNO_TRY(ParseFileFormat(format))),
                    .options = schema.file_options(),
                    .target_bytes = schema.options.target_file_bytes,
                    .embedded_index_bytes = options.embedded_index_bytes};
  layout.options.codec = options.codec.For(placement.changelog, placement.level, schema.options.codec);
  layout.options.block_bytes = std::min(layout.options.block_bytes, block_bytes);
  layout.options.shredding = LIMNO_TRY(ShreddingOf(schema));
  // The others are only ever read whole.
  if (!placement.changelog && placement.bucket != kPostponedBucket) layout.indexes = LIMNO_TRY(IndexesOf(schema));
  const std::string codec = options.codec_in_name ? CodecSuffix(layout.options.codec) : "";
  layout.next_path = LIMNO_TRY(PathsOf(store, placement, std::format("{}.{}", codec, FileExtension(layout.format))));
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
  int64_t rows = 0;
  for (const RolledFile& file : files) {
    entries.push_back(std::make_shared<const ManifestEntry>(ManifestEntry{
        .partition = placement.partition->row,
        .bucket = placement.bucket,
        .total_buckets = placement.total_buckets,
        .file = LIMNO_TRY(Describe(store, placement, file, rows)),
    }));
    rows += file.rows;
  }
  return entries;
}

}  // namespace limno::paimon
