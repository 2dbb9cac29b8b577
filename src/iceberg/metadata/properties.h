#pragma once

#include <optional>

#include "iceberg/metadata/table_metadata.h"
#include "table/options.h"

namespace limno::iceberg {

/// The table properties that Limno acts on, with Iceberg's and Amoro's keys and defaults.
struct Settings {
  FileFormat data_format = FileFormat::kParquet;
  FileFormat delete_format = FileFormat::kParquet;
  /// With the Iceberg dialect.
  FileOptions data_options;
  FileOptions delete_options;
  int64_t target_file_bytes = 0;
  int64_t target_delete_file_bytes = 0;
  /// `write.delete.mode` and `write.update.mode`: whether rows are marked deleted, or their files written again.
  bool delete_by_marking = false;
  bool update_by_marking = false;

  int64_t split_bytes = 0;
  int64_t open_file_bytes = 0;

  int64_t manifest_bytes = 0;
  int64_t manifest_merge_count = 0;
  bool merge_manifests = true;
  int64_t commit_retries = 0;
  int64_t min_retry_millis = 0;
  int64_t max_retry_millis = 0;

  int64_t optimize_target_bytes = 0;
  int64_t fragment_ratio = 0;
  double min_target_ratio = 0;
  int64_t minor_file_count = 0;
  /// Negative is never.
  int64_t minor_interval_millis = 0;
  int64_t full_interval_millis = 0;
  double major_deleted_ratio = 0;
  bool full_rewrites_all = true;
  /// `self-optimizing.filter`. May be empty.
  std::string optimize_filter;

  /// As recorded. Empty is the folder in the table's location.
  std::string data_path;
  std::string metadata_path;
  bool hashed_paths = false;
  bool hashed_paths_name_partitions = true;
  bool gzip_metadata = false;
  int64_t previous_versions = 0;
  bool remove_previous_versions = false;

  bool may_remove_files = true;
  /// Where Iceberg's key and Amoro's are both set, the one that keeps more.
  int64_t max_snapshot_age_millis = 0;
  int64_t min_snapshots = 0;
  int64_t max_ref_age_millis = INT64_MAX;
  int64_t checkpoint_age_millis = 0;

  /// Those that start with `data-expire.`.
  bool expires_data = false;
  std::string expiry_field;
  int64_t data_age_millis = 0;
  bool expires_single_files = false;
  bool expires_by_clock = false;
  bool expiry_in_seconds = false;
  std::string expiry_pattern;
};

/// The properties as they are given, of which `Settings` is the outcome.
struct GivenSettings;
std::span<const OptionSpec<GivenSettings>> OptionSpecs();

/// Errors name the key.
Result<Settings> ParseSettings(const Properties& properties);

using MetricsMode = StatsMode;

/// By field id, for every field of the present schema that is neither nested nor inside a collection.
Result<std::map<int32_t, MetricsMode>> MetricsModes(const TableMetadata& metadata);

}  // namespace limno::iceberg
