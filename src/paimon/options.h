#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "table/options.h"

namespace limno::paimon {

enum class MergeEngine { kDeduplicate, kPartialUpdate, kAggregation, kFirstRow };
enum class ChangelogProducer { kNone, kInput, kLookup, kFullCompaction };
enum class BucketFunction { kDefault, kMod, kHive };

/// The table options that Limno acts on. `OptionSpecs` has their keys, defaults and meanings.
struct Options {
  int64_t bucket;
  std::string bucket_key;
  int64_t bucket_target_rows;
  int64_t max_buckets;
  BucketFunction bucket_function;
  bool read_postponed;

  MergeEngine merge_engine;
  std::string sequence_field;
  std::string sequence_order;
  std::string rowkind_field;
  bool ignore_delete;
  bool ignore_update_before;
  bool dynamic_overwrite;

  std::string file_format;
  std::string codec;
  int64_t zstd_level;
  int64_t target_file_bytes;
  int64_t block_bytes;
  int64_t write_buffer_bytes;
  std::string stats_mode;
  bool dense_stats;
  bool orc_legacy_instants;

  std::string file_prefix;
  std::string data_directory;
  std::string external_paths;
  std::string external_strategy;
  std::string external_scheme;
  bool index_beside_data;
  std::string default_partition_name;
  bool legacy_partition_names;

  bool write_only;
  int64_t compaction_trigger;
  int64_t levels;
  int64_t max_size_amplification;
  int64_t size_ratio;
  int64_t min_small_files;
  double small_file_ratio;
  double deleted_ratio;
  bool deletes_are_changes;
  int64_t record_life_millis;
  std::string record_time_field;
  std::string clustering_columns;
  std::string clustering_strategy;

  int64_t split_bytes;
  int64_t open_file_bytes;
  std::string fallback_branch;

  bool deletion_vectors;
  bool wide_vectors;
  bool read_level_0;
  bool force_lookup;
  ChangelogProducer changelog_producer;
  std::string changelog_prefix;
  bool changelog_drops_equal;
  std::string changelog_ignored_fields;
  int64_t full_compaction_commits;

  std::string manifest_codec;
  int64_t manifest_bytes;
  int64_t manifest_merge_count;
  int64_t commit_retries;
  int64_t min_retry_millis;
  int64_t max_retry_millis;
};

std::span<const OptionSpec<Options>> OptionSpecs();

/// Errors name the key. Keys that are not Limno's are passed over.
Result<Options> ParseOptions(RawOptions raw, bool has_primary_key);

}  // namespace limno::paimon
