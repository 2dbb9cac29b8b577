#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

enum class TagCreation { kNone, kProcessTime, kWatermark, kBatch };
enum class TagPeriod { kDaily, kHourly, kTwoHours };
enum class TagSpelling { kWithDashes, kWithoutDashes, kWithoutDashesAndSpaces };
enum class PartitionAge { kValuesTime, kUpdateTime };

/// The options on altering, tags and expiry. `LifeSpecs` has their keys, defaults and meanings.
struct LifeOptions {
  int64_t min_snapshots = 0;
  std::optional<int64_t> max_snapshots;
  std::optional<int64_t> snapshot_millis;
  int64_t expire_limit = 0;
  bool remove_empty_directories = false;
  bool may_remove_files = false;
  std::optional<int64_t> min_changelogs;
  std::optional<int64_t> max_changelogs;
  std::optional<int64_t> changelog_millis;
  std::optional<int64_t> consumer_millis;
  bool consumers_hold_only_changelogs = false;

  std::optional<int64_t> partition_millis;
  PartitionAge partition_age{};
  std::string partition_pattern;
  std::string partition_formatter;
  int64_t partition_check_millis = 0;
  bool batches_check_partitions = false;
  int64_t max_expired_partitions = 0;

  TagCreation tag_creation{};
  TagPeriod tag_period{};
  std::optional<int64_t> tag_period_millis;
  TagSpelling tag_spelling{};
  int64_t tag_delay_millis = 0;
  bool completes_tags = false;
  std::string batch_tag;
  std::optional<int64_t> max_tags;
  std::optional<int64_t> tag_millis;
  bool tags_expire = false;
  bool tag_success_files = false;
  std::string process_zone;
  std::string watermark_zone;

  bool forbids_not_null = false;
  bool forbids_casts = false;
  bool adds_before_partition = false;

  /// Of automatic tags.
  int64_t period_millis() const;
};

std::span<const OptionSpec<LifeOptions>> LifeSpecs();
Result<LifeOptions> LifeOptionsOf(const TableSchema& schema);
/// Also checks that they fit together.
Status CheckLifeOptions(const TableSchema& schema);

}  // namespace limno::paimon
