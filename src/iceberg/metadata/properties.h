#pragma once

#include <optional>

#include "iceberg/metadata/table_metadata.h"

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
};

/// Errors name the key.
Result<Settings> ParseSettings(const Properties& properties);

/// How much of a column's statistics manifests keep.
struct MetricsMode {
  bool counts = true;
  /// Of a bound. 0 keeps none.
  size_t length = 0;
};

/// By field id, for every field of the present schema that is neither nested nor inside a collection.
Result<std::map<int32_t, MetricsMode>> MetricsModes(const TableMetadata& metadata);

}  // namespace limno::iceberg
