#include "iceberg/metadata/properties.h"

#include <algorithm>
#include <array>
#include <deque>

namespace limno::iceberg {

struct GivenSettings : Settings {
  struct Codecs {
    std::string parquet;
    std::string orc;
    std::string avro;
  };

  int64_t format_version;
  std::string data_format_name;
  std::string delete_format_name;
  Codecs data_codecs;
  Codecs delete_codecs;
  int64_t zstd_level;
  int64_t row_group_bytes;
  int64_t stripe_bytes;
  std::string metrics_mode;
  int64_t measured_columns;
  int64_t keep_millis;
  int64_t keep_count;
};

namespace {

using namespace option;
using S = GivenSettings;

// Java takes sizes only as plain numbers of bytes.
constexpr int64_t kMostBytes = INT64_MAX / 1024;
constexpr int64_t kMostMillis = INT64_MAX;
constexpr std::string_view kColumnModePrefix = "write.metadata.metrics.column.";

template <auto kMember>
Status Either(std::string_view text, std::string_view off, std::string_view on, S& settings) {
  const std::string word = Lower(Trim(text));
  if (word != off && word != on) return Invalid("\"{}\" is neither {} nor {}", text, off, on);
  settings.*kMember = word == on;
  return {};
}

template <auto kMember>
Status RowChange(std::string_view text, S& settings) {
  return Either<kMember>(text, "copy-on-write", "merge-on-read", settings);
}

Status MetadataCodec(std::string_view text, S& settings) {
  return Either<&S::gzip_metadata>(text, "none", "gzip", settings);
}

template <auto kMember>
Status Format(std::string_view text, S& settings) {
  LIMNO_TRY(ParseFileFormat(text));
  return Word<kMember>(text, settings);
}

template <auto kFiles, auto kFormat>
Status Codec(std::string_view text, S& settings) {
  return Word<kFormat>(text, settings.*kFiles);
}

template <auto kMember>
Status Folder(std::string_view text, S& settings) {
  while (text.size() > 1 && text.ends_with('/')) text.remove_suffix(1);
  return Text<kMember>(text, settings);
}

Status DeletedRatio(std::string_view text, S& settings) {
  const bool is_zero = text.contains('0') && Trim(text).find_first_not_of("0.") == std::string_view::npos;
  return is_zero ? Status() : Ratio<&S::major_deleted_ratio>(text, settings);
}

Status KeepDuration(std::string_view text, S& settings) {
  const std::string with_unit = std::string(text) + (ParseInteger(text).ok() ? "min" : "");
  return Duration<&S::keep_millis, kMostMillis>(with_unit, settings);
}

Status ExpiryLevel(std::string_view text, S& settings) {
  return Either<&S::expires_single_files>(text, "partition", "file", settings);
}

Status ExpiryBase(std::string_view text, S& settings) {
  return Either<&S::expires_by_clock>(text, "last_commit_time", "current_time", settings);
}

Status ExpiryUnit(std::string_view text, S& settings) {
  return Either<&S::expiry_in_seconds>(text, "timestamp_ms", "timestamp_s", settings);
}

constexpr auto kSpecs = std::to_array<OptionSpec<S>>({
    {"format-version", "2", "The version of Iceberg: 1, 2 or 3. It can be raised later, but never lowered.",
     Count<&S::format_version, 1, kNewestFormatVersion>},
    {"write.format.default", "parquet", "The format of new data files: parquet, orc or avro.",
     Format<&S::data_format_name>},
    {"write.parquet.compression-codec", "gzip", "The codec of Parquet files. Limno creates tables with zstd.",
     Codec<&S::data_codecs, &S::Codecs::parquet>},
    {"write.parquet.compression-level", "1", "Higher zstd levels give smaller files and slower writes.",
     Count<&S::zstd_level, -131072, 22>},
    {"write.parquet.row-group-size-bytes", "134217728", "The most data in a Parquet row group.",
     Count<&S::row_group_bytes, 1, kMostBytes>},
    {"write.orc.compression-codec", "zlib", "The codec of ORC files.", Codec<&S::data_codecs, &S::Codecs::orc>},
    {"write.orc.stripe-size-bytes", "67108864", "The most data in an ORC stripe.",
     Count<&S::stripe_bytes, 1, kMostBytes>},
    {"write.avro.compression-codec", "gzip", "The codec of Avro files.", Codec<&S::data_codecs, &S::Codecs::avro>},
    {"write.target-file-size-bytes", "536870912", "The size of data files.",
     Count<&S::target_file_bytes, 1, kMostBytes>},
    {"write.delete.mode", "copy-on-write", "With merge-on-read, a delete marks rows instead of rewriting their files.",
     RowChange<&S::delete_by_marking>},
    {"write.update.mode", "copy-on-write", "The same for updates.", RowChange<&S::update_by_marking>},
    {"write.delete.format.default", "", "The format of delete files. The default is that of data files.",
     Format<&S::delete_format_name>},
    {"write.delete.parquet.compression-codec", "", "The codec of Parquet delete files, if not that of data files.",
     Codec<&S::delete_codecs, &S::Codecs::parquet>},
    {"write.delete.orc.compression-codec", "", "The codec of ORC delete files, if not that of data files.",
     Codec<&S::delete_codecs, &S::Codecs::orc>},
    {"write.delete.avro.compression-codec", "", "The codec of Avro delete files, if not that of data files.",
     Codec<&S::delete_codecs, &S::Codecs::avro>},
    {"write.delete.target-file-size-bytes", "67108864", "The size of delete files.",
     Count<&S::target_delete_file_bytes, 1, kMostBytes>},
    {"write.data.path", "", "The directory of new data and delete files. The default is data in the table's own.",
     Folder<&S::data_path>},
    {"write.metadata.path", "", "The directory of new manifests. Java does not commit by path to a table that has one.",
     Folder<&S::metadata_path>},
    {"write.object-storage.enabled", "false", "Spreads data files over directories with random names.",
     Flag<&S::hashed_paths>},
    {"write.object-storage.partitioned-paths", "true", "With false, those paths leave out the partition.",
     Flag<&S::hashed_paths_name_partitions>},
    {"write.metadata.metrics.default", "truncate(16)",
     "Statistics in manifests: none, counts, truncate(n) or full. write.metadata.metrics.column.<name> sets one "
     "column's.",
     Mode<&S::metrics_mode>},
    {"write.metadata.metrics.max-inferred-column-defaults", "100",
     "The columns that get statistics, unless write.metadata.metrics.default is set.", Count<&S::measured_columns, 0>},
    {"write.metadata.compression-codec", "none", "With gzip, metadata files are compressed.", MetadataCodec},
    {"write.metadata.previous-versions-max", "100", "Earlier metadata files that the newest one lists.",
     Count<&S::previous_versions, 0>},
    {"write.metadata.delete-after-commit.enabled", "false", "Removes the metadata files that leave that list.",
     Flag<&S::remove_previous_versions>},
    {"read.split.target-size", "134217728", "The size of a scan's splits.", Count<&S::split_bytes, 1, kMostBytes>},
    {"read.split.open-file-cost", "4194304", "The least size that a file counts for in a split.",
     Count<&S::open_file_bytes, 0, kMostBytes>},
    {"commit.manifest.target-size-bytes", "8388608", "The size of merged manifests.",
     Count<&S::manifest_bytes, 1, kMostBytes>},
    {"commit.manifest.min-count-to-merge", "100", "Small manifests at which a commit merges them.",
     Count<&S::manifest_merge_count, 0>},
    {"commit.manifest-merge.enabled", "true", "With false, commits never merge manifests.", Flag<&S::merge_manifests>},
    {"commit.retry.num-retries", "100", "Races that a commit may lose to others before it fails.",
     Count<&S::commit_retries, 0>},
    {"commit.retry.min-wait-ms", "10", "The longest wait after the first lost race.", Count<&S::min_retry_millis, 0>},
    {"commit.retry.max-wait-ms", "1000", "The longest wait after any lost race.", Count<&S::max_retry_millis, 0>},
    {"gc.enabled", "true", "With false, expiry and cleaning are refused: the files may be shared.",
     Flag<&S::may_remove_files>},
    {"history.expire.max-snapshot-age-ms", "432000000", "How long a snapshot stays once it is no longer the latest.",
     Count<&S::max_snapshot_age_millis, 0, kMostMillis>},
    {"history.expire.min-snapshots-to-keep", "1", "The latest snapshots of each branch that stay whatever their age.",
     Count<&S::min_snapshots, 1>},
    {"history.expire.max-ref-age-ms", "", "Expiry drops a tag or branch whose snapshot is older. The default is never.",
     Count<&S::max_ref_age_millis, 1, kMostMillis>},
    {"snapshot.keep.duration", "", "Amoro's key for a snapshot's age, such as 12h. If both are set, the longer holds.",
     KeepDuration},
    {"snapshot.keep.min-count", "", "Amoro's key for the snapshots that stay. If both are set, the greater holds.",
     Count<&S::keep_count, 1>},
    {"snapshot.keep.flink.checkpoint-retention", "7d", "How long the last commit of a streaming job stays.",
     Duration<&S::checkpoint_age_millis, kMostMillis>},
    {"data-expire.enabled", "false", "With true, expiry also drops files whose rows are all too old.",
     Flag<&S::expires_data>},
    {"data-expire.field", "", "The column that has a row's time: a timestamp, a date, a BIGINT or a string.",
     Text<&S::expiry_field>},
    {"data-expire.retention-time", "", "How long rows stay, such as 90d.", Duration<&S::data_age_millis, kMostMillis>},
    {"data-expire.level", "partition", "With file, a file goes even if others in its partition stay.", ExpiryLevel},
    {"data-expire.base-on-rule", "LAST_COMMIT_TIME",
     "Age counts from a writer's last commit, or from the CURRENT_TIME.", ExpiryBase},
    {"data-expire.datetime-number-format", "TIMESTAMP_MS", "With TIMESTAMP_S, a BIGINT counts seconds.", ExpiryUnit},
    {"data-expire.datetime-string-pattern", "yyyy-MM-dd",
     "How a string spells its day in UTC. It may also be yyyyMMdd.", Text<&S::expiry_pattern>},
    {"self-optimizing.target-size", "134217728", "The size of the files that optimizing writes.",
     Count<&S::optimize_target_bytes, 1, kMostBytes>},
    {"self-optimizing.fragment-ratio", "8", "A file below the target size divided by this is a fragment.",
     Count<&S::fragment_ratio, 1>},
    {"self-optimizing.min-target-size-ratio", "0.75", "A file below this part of the target size is worth merging.",
     Ratio<&S::min_target_ratio>},
    {"self-optimizing.minor.trigger.file-count", "12",
     "Fragments and equality delete files in a partition at which minor optimizing starts.",
     Count<&S::minor_file_count, 1>},
    {"self-optimizing.minor.trigger.interval", "3600000", "Milliseconds after which it starts with fewer. -1 is never.",
     Count<&S::minor_interval_millis, INT32_MIN, kMostMillis>},
    {"self-optimizing.major.trigger.duplicate-ratio", "0.1", "The part of a file's rows that may be marked deleted.",
     DeletedRatio},
    {"self-optimizing.full.trigger.interval", "-1", "Milliseconds between two runs of full optimizing. -1 is never.",
     Count<&S::full_interval_millis, INT32_MIN, kMostMillis>},
    {"self-optimizing.full.rewrite-all-files", "true", "With false, it leaves files of a good size without deletes.",
     Flag<&S::full_rewrites_all>},
    {"self-optimizing.filter", "", "Optimizing takes only the files that may match this filter.",
     Text<&S::optimize_filter>},
});

FileOptions OptionsFor(FileFormat format, const S::Codecs& own, const S& given) {
  // In the order of `FileFormat`.
  constexpr std::array kCodecs{&S::Codecs::parquet, &S::Codecs::orc, &S::Codecs::avro};
  const auto member = kCodecs.at(static_cast<size_t>(format));
  std::string codec = (own.*member).empty() ? given.data_codecs.*member : own.*member;
  if (codec == "uncompressed") codec = "none";
  if (codec == "gzip" && format == FileFormat::kAvro) codec = "deflate";
  return {.codec = std::move(codec),
          .zstd_level = static_cast<int>(given.zstd_level),
          .block_bytes = format == FileFormat::kOrc ? given.stripe_bytes : given.row_group_bytes,
          .orc_legacy_instants = false,
          .dialect = Dialect::kIceberg};
}

Result<S> ParseGiven(const Properties& properties) {
  S given{};
  LIMNO_TRY(ApplyOptions(OptionSpecs(), properties, given));
  return given;
}

// Shallow fields come first, as Java counts them.
std::vector<int32_t> LeafIds(const TableSchema& schema) {
  std::vector<int32_t> ids;
  for (std::deque<Fields> rows{schema.fields}; !rows.empty(); rows.pop_front()) {
    for (const Field& field : rows.front()) {
      if (schema.foreign_types.contains(field.id)) continue;
      if (field.type.id == TypeId::kRow) rows.emplace_back(field.type.children);
      if (!IsNested(field.type)) ids.push_back(field.id);
    }
  }
  return ids;
}

}  // namespace

std::span<const OptionSpec<GivenSettings>> OptionSpecs() { return kSpecs; }

Result<Settings> ParseSettings(const Properties& properties) {
  S given = LIMNO_TRY(ParseGiven(properties));
  if (given.delete_format_name.empty()) given.delete_format_name = given.data_format_name;
  given.data_format = LIMNO_TRY(ParseFileFormat(given.data_format_name));
  given.delete_format = LIMNO_TRY(ParseFileFormat(given.delete_format_name));
  given.data_options = OptionsFor(given.data_format, given.data_codecs, given);
  given.delete_options = OptionsFor(given.delete_format, given.delete_codecs, given);
  given.previous_versions = std::max<int64_t>(given.previous_versions, 1);
  given.min_snapshots = std::max(given.min_snapshots, given.keep_count);
  if (properties.contains("snapshot.keep.duration")) {
    const bool both = properties.contains("history.expire.max-snapshot-age-ms");
    given.max_snapshot_age_millis = std::max(given.keep_millis, both ? given.max_snapshot_age_millis : 0);
  }
  return static_cast<Settings&&>(given);
}

Result<std::map<int32_t, MetricsMode>> MetricsModes(const TableMetadata& metadata) {
  const S given = LIMNO_TRY(ParseGiven(metadata.properties));
  const MetricsMode usual = LIMNO_TRY(ParseStatsMode(given.metrics_mode));
  const bool for_all = metadata.properties.contains("write.metadata.metrics.default");
  std::map<int32_t, MetricsMode> modes;
  for (const int32_t id : LeafIds(metadata.schema())) {
    const bool measured = for_all || std::ssize(modes) < given.measured_columns;
    modes[id] = measured ? usual : MetricsMode{.counts = false};
  }
  // Sorting by a column is of little use without its bounds.
  for (const SortField& field : metadata.sort_order().fields) {
    const auto mode = modes.find(field.source_id);
    if (mode != modes.end() && mode->second.length == 0) mode->second = {.length = 16};
  }
  for (const auto& [id, path] : PathsOf(metadata.schema().fields)) {
    const auto own = metadata.properties.find(std::string(kColumnModePrefix) + path);
    if (own == metadata.properties.end() || !modes.contains(id)) continue;
    modes[id] = LIMNO_TRY(Naming("option " + own->first, ParseStatsMode(own->second)));
  }
  return modes;
}

}  // namespace limno::iceberg
