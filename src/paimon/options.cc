#include "paimon/options.h"

#include <array>

#include "base/text.h"
#include "base/try.h"

namespace limno::paimon {
namespace {

using namespace option;

Status SequenceOrder(std::string_view text, Options& options) {
  options.sequence_order = Lower(Trim(text));
  if (options.sequence_order == "ascending" || options.sequence_order == "descending") return {};
  return Invalid("\"{}\" is neither ascending nor descending", text);
}

using O = Options;

constexpr auto kEngines =
    std::to_array<std::string_view>({"deduplicate", "partial-update", "aggregation", "first-row"});
constexpr auto kProducers = std::to_array<std::string_view>({"none", "input", "lookup", "full-compaction"});
constexpr auto kBucketFunctions = std::to_array<std::string_view>({"default", "mod", "hive"});

constexpr auto kSpecs = std::to_array<OptionSpec<O>>({
    {"bucket", "-1",
     "Buckets in each partition. -1 lets a primary-key table add buckets as it grows, and -2 postpones the choice.",
     Count<&O::bucket, -2>},
    {"bucket-key", "", "Columns whose hash chooses among fixed buckets. The default is the primary key.",
     Text<&O::bucket_key>},
    {"dynamic-bucket.target-row-num", "2000000", "Keys in a dynamic bucket before another one is added.",
     Count<&O::bucket_target_rows, 1, INT64_MAX>},
    {"dynamic-bucket.max-buckets", "-1", "The most dynamic buckets in a partition. -1 allows 32767.",
     Count<&O::max_buckets, -1, 32768>},
    {"bucket-function.type", "default", "How the bucket key chooses a bucket: default, mod or hive.",
     Choice<&O::bucket_function, kBucketFunctions>},
    {"postpone.merge-on-read", "false", "Scans also see rows that wait for their bucket.", Flag<&O::read_postponed>},
    {"merge-engine", "deduplicate",
     "How the rows of a key combine: deduplicate, partial-update, aggregation or first-row.",
     Choice<&O::merge_engine, kEngines>},
    {"sequence.field", "", "Columns that decide which row of a key is the newest, before the order of writing.",
     Text<&O::sequence_field>},
    {"sequence.field.sort-order", "ascending", "With descending, the row with the least sequence.field wins.",
     SequenceOrder},
    {"rowkind.field", "", "A string column of +I, -U, +U or -D that gives each written row its kind.",
     Text<&O::rowkind_field>},
    {"ignore-delete", "false", "Passes over -D and -U rows.", Flag<&O::ignore_delete>},
    {"ignore-update-before", "false", "Passes over -U rows when writing.", Flag<&O::ignore_update_before>},
    {"dynamic-partition-overwrite", "true", "With false, an overwrite replaces all partitions, not only those written.",
     Flag<&O::dynamic_overwrite>},
    {"file.format", "parquet", "The format of new data files: parquet, orc or avro.", Word<&O::file_format>},
    {"file.compression", "zstd", "The codec of new data files, such as zstd, snappy or none.", Word<&O::codec>},
    {"file.compression.zstd-level", "1", "Higher levels give smaller files and slower writes.",
     Count<&O::zstd_level, -131072, 22>},
    {"target-file-size", "", "The size of data files. The default is 128 mb with a primary key, otherwise 256 mb.",
     Size<&O::target_file_bytes>},
    {"file.block-size", "64 mb", "The most data in a Parquet row group or ORC stripe.", Size<&O::block_bytes>},
    {"write-buffer-size", "", "Rows that a writer holds before it spills. The default is half the memory limit.",
     Size<&O::write_buffer_bytes>},
    {"metadata.stats-mode", "truncate(16)",
     "Statistics in manifests: none, counts, truncate(n) or full. fields.<name>.stats-mode sets one column's.",
     Mode<&O::stats_mode>},
    {"metadata.stats-dense-store", "true", "Leaves columns without statistics out of manifests.",
     Flag<&O::dense_stats>},
    {"orc.timestamp-ltz.legacy.type", "true",
     "Shifts instants in ORC files by the writer's time zone. Limno creates ORC tables with false.",
     Flag<&O::orc_legacy_instants>},
    {"data-file.prefix", "data-", "How the names of data files start.", Text<&O::file_prefix>},
    {"data-file.path-directory", "", "A directory in the table's own that holds the data files.",
     Text<&O::data_directory>},
    {"data-file.external-paths", "", "Directories elsewhere for new data files, with commas between them.",
     Text<&O::external_paths>},
    {"data-file.external-paths.strategy", "none", "Which of them are used: none, round-robin or specific-fs.",
     Word<&O::external_strategy>},
    {"data-file.external-paths.specific-fs", "", "The scheme of those that specific-fs uses.",
     Word<&O::external_scheme>},
    {"index-file-in-data-file-dir", "false", "Keeps index files in their bucket's directory.",
     Flag<&O::index_beside_data>},
    {"partition.default-name", "__DEFAULT_PARTITION__", "Stands for a null or blank value in a directory name.",
     Text<&O::default_partition_name>},
    {"partition.legacy-name", "true", "With false, dates and times in directory names are spelled as in SQL.",
     Flag<&O::legacy_partition_names>},
    {"write-only", "false", "Writers leave all compaction to `limno optimize`.", Flag<&O::write_only>},
    {"num-sorted-run.compaction-trigger", "5", "Sorted runs in a bucket at which compaction starts.",
     Count<&O::compaction_trigger, 1>},
    {"num-levels", "", "Levels in a bucket. The default is the compaction trigger plus 1.", Count<&O::levels, 2>},
    {"compaction.max-size-amplification-percent", "200",
     "A bucket is fully compacted once its newer runs pass this percentage of its oldest.",
     Count<&O::max_size_amplification, 0>},
    {"compaction.size-ratio", "1",
     "A run joins a compaction unless it is this many percent larger than the newer ones.", Count<&O::size_ratio, 0>},
    {"compaction.min.file-num", "5", "Small files in an append table's bucket at which they are worth merging.",
     Count<&O::min_small_files, 1>},
    {"compaction.small-file-ratio", "0.7", "A file below this part of the target size is small.",
     Ratio<&O::small_file_ratio>},
    {"compaction.delete-ratio-threshold", "0.2",
     "An append table's file is written again once this part of its rows is deleted.", Ratio<&O::deleted_ratio>},
    {"record-level.expire-time", "", "A compaction of a whole bucket drops the rows that are older than this.",
     Duration<&O::record_life_millis, INT64_MAX / 1024>},
    {"record-level.time-field", "", "The column that has a row's time: a timestamp, seconds or milliseconds.",
     Text<&O::record_time_field>},
    {"clustering.columns", "", "Columns by which compaction orders the rows of an append table without buckets.",
     Text<&O::clustering_columns>},
    {"clustering.strategy", "auto", "That order: order, zorder, hilbert, or auto, which goes by the number of columns.",
     Word<&O::clustering_strategy>},
    {"source.split.target-size", "128 mb", "The size of a scan's splits.", Size<&O::split_bytes>},
    {"source.split.open-file-cost", "4 mb", "The least size that a file counts for in a split.",
     Size<&O::open_file_bytes, 0>},
    {"scan.fallback-branch", "", "A branch from which scans take the partitions that this one lacks.",
     Text<&O::fallback_branch>},
    {"deletion-vectors.enabled", "false", "Writers mark replaced and deleted rows, so that scans need no merging.",
     Flag<&O::deletion_vectors>},
    {"deletion-vectors.bitmap64", "false", "New deletion vectors have 64-bit positions, as Iceberg's do.",
     Flag<&O::wide_vectors>},
    {"deletion-vectors.merge-on-read", "false", "Scans also see rows that no compaction has lifted from level 0.",
     Flag<&O::read_level_0>},
    {"force-lookup", "false", "Compactions merge new rows with their key's older row, as with deletion vectors.",
     Flag<&O::force_lookup>},
    {"changelog-producer", "none", "What writes the changes for streams: none, input, lookup or full-compaction.",
     Choice<&O::changelog_producer, kProducers>},
    {"changelog-producer.row-deduplicate", "false", "Leaves updates that change nothing out of the changelog.",
     Flag<&O::changelog_drops_equal>},
    {"changelog-producer.row-deduplicate-ignore-fields", "", "Columns that do not count as a change for that.",
     Text<&O::changelog_ignored_fields>},
    {"delete.force-produce-changelog", "false", "Deleting whole partitions writes a -D for each row.",
     Flag<&O::deletes_are_changes>},
    {"changelog-file.prefix", "changelog-", "How the names of changelog files start.", Text<&O::changelog_prefix>},
    {"full-compaction.delta-commits", "", "Writers compact fully once in this many commits.",
     Count<&O::full_compaction_commits, 1>},
    {"manifest.compression", "zstd", "The codec of new manifests.", Word<&O::manifest_codec>},
    {"manifest.target-file-size", "8 mb", "The size of merged manifests.", Size<&O::manifest_bytes>},
    {"manifest.merge-min-count", "30", "Small manifests at which a commit merges them.",
     Count<&O::manifest_merge_count, 1>},
    {"commit.max-retries", "100", "Races that a commit may lose to others before it fails.",
     Count<&O::commit_retries, 0>},
    {"commit.min-retry-wait", "10 ms", "The longest wait after the first lost race.", Duration<&O::min_retry_millis>},
    {"commit.max-retry-wait", "1 s", "The longest wait after any lost race.", Duration<&O::max_retry_millis>},
});

// Older keys that Java still obeys, and the ones that replaced them.
constexpr auto kFormerKeys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"first-row.ignore-delete", "ignore-delete"},
    {"deduplicate.ignore-delete", "ignore-delete"},
    {"partial-update.ignore-delete", "ignore-delete"},
    {"write.compaction-skip", "write-only"},
    {"sink.clustering.by-columns", "clustering.columns"},
    {"sink.clustering.strategy", "clustering.strategy"},
});

}  // namespace

std::span<const OptionSpec<Options>> OptionSpecs() { return kSpecs; }

Result<Options> ParseOptions(RawOptions raw, bool has_primary_key) {
  for (const auto& [former, key] : kFormerKeys) {
    if (const auto given = raw.find(std::string(former)); given != raw.end()) raw.emplace(key, given->second);
  }
  Options options{.target_file_bytes = (has_primary_key ? 128 : 256) << 20};
  LIMNO_TRY(ApplyOptions(OptionSpecs(), raw, options));
  if (options.levels == 0) options.levels = options.compaction_trigger + 1;
  return options;
}

}  // namespace limno::paimon
