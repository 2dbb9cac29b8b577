#include "paimon/life/options.h"

#include <array>

#include "paimon/life/time_pattern.h"

namespace limno::paimon {
namespace {

using O = LifeOptions;
using option::Choice;
using option::Count;
using option::Flag;
using option::Text;

template <auto kMember>
constexpr auto kAge = option::Duration<kMember, INT64_MAX / 4, O>;

constexpr auto kCreations = std::to_array<std::string_view>({"none", "process-time", "watermark", "batch"});
constexpr auto kPeriods = std::to_array<std::string_view>({"daily", "hourly", "two-hours"});
constexpr auto kSpellings =
    std::to_array<std::string_view>({"with-dashes", "without-dashes", "without-dashes-and-spaces"});
constexpr auto kPartitionAges = std::to_array<std::string_view>({"values-time", "update-time"});

constexpr auto kSpecs = std::to_array<OptionSpec<O>>({
    {"snapshot.num-retained.min", "10", "Snapshots that expiry keeps, however old", Count<&O::min_snapshots, 1>},
    {"snapshot.num-retained.max", "", "If set, commits expire the snapshots beyond this many",
     Count<&O::max_snapshots, 1>},
    {"snapshot.time-retained", "", "If set, commits expire older snapshots. Otherwise `expire` takes 1 h",
     kAge<&O::snapshot_millis>},
    {"snapshot.expire.limit", "50", "The most snapshots that one commit expires", Count<&O::expire_limit, 1>},
    {"snapshot.clean-empty-directories", "false", "Expiry also removes the directories that it empties",
     Flag<&O::remove_empty_directories>},
    {"gc.enabled", "true", "False forbids removing files, as another table shares them", Flag<&O::may_remove_files>},
    {"changelog.num-retained.min", "", "As for snapshots, but may be more", Count<&O::min_changelogs, 1>},
    {"changelog.num-retained.max", "", "As for snapshots, but may be more", Count<&O::max_changelogs, 1>},
    {"changelog.time-retained", "", "As for snapshots, but may be longer", kAge<&O::changelog_millis>},
    {"consumer.expiration-time", "", "A consumer that has not advanced for this long is forgotten",
     kAge<&O::consumer_millis>},
    {"consumer.changelog-only", "false", "Consumers keep changelogs from expiring, but not snapshots",
     Flag<&O::consumers_hold_only_changelogs>},

    {"partition.expiration-time", "", "Older partitions are dropped", kAge<&O::partition_millis>},
    {"partition.expiration-strategy", "values-time", "What gives a partition's age: values-time or update-time",
     Choice<&O::partition_age, kPartitionAges>},
    {"partition.timestamp-pattern", "", "Makes a time of partition values, as in `$day $hour:00:00`",
     Text<&O::partition_pattern>},
    {"partition.timestamp-formatter", "", "How that time is spelled, as in `yyyyMMdd`", Text<&O::partition_formatter>},
    {"partition.expiration-check-interval", "1 h", "How often commits look for old partitions",
     kAge<&O::partition_check_millis>},
    {"end-input.check-partition-expire", "false", "Every batch commit looks for them",
     Flag<&O::batches_check_partitions>},
    {"partition.expiration-max-num", "100", "The most partitions that expire at a time",
     Count<&O::max_expired_partitions, 1>},

    {"tag.automatic-creation", "none", "Commits make tags: none, process-time, watermark or batch",
     Choice<&O::tag_creation, kCreations>},
    {"tag.creation-period", "daily", "daily, hourly or two-hours", Choice<&O::tag_period, kPeriods>},
    {"tag.creation-period-duration", "", "Any other period", kAge<&O::tag_period_millis>},
    {"tag.period-formatter", "with_dashes", "Also without_dashes or without_dashes_and_spaces",
     Choice<&O::tag_spelling, kSpellings>},
    {"tag.creation-delay", "0 s", "How long a period's tag waits for late rows", kAge<&O::tag_delay_millis>},
    {"tag.automatic-completion", "false", "Periods without a commit get tags too", Flag<&O::completes_tags>},
    {"tag.batch.customized-name", "", "The name of the batch tag, in place of batch-write-<date>", Text<&O::batch_tag>},
    {"tag.num-retained-max", "", "The most automatic tags that are kept", Count<&O::max_tags, 1>},
    {"tag.default-time-retained", "", "How long a new tag lives", kAge<&O::tag_millis>},
    {"tag.time-expire-enabled", "true", "False lets tags outlive their time", Flag<&O::tags_expire>},
    {"tag.create-success-file", "false", "Marks each tag in tag/tag-success-file", Flag<&O::tag_success_files>},
    {"sink.process-time-zone", "", "The zone of tags by time, if not that of the process", Text<&O::process_zone>},
    {"sink.watermark-time-zone", "UTC", "The zone of tags by watermark", Text<&O::watermark_zone>},

    {"alter-column-null-to-not-null.disabled", "true", "False lets a column become NOT NULL, unchecked",
     Flag<&O::forbids_not_null>},
    {"disable-explicit-type-casting", "false", "A column cannot become a STRING, nor a DATE a timestamp",
     Flag<&O::forbids_casts>},
    {"add-column-before-partition", "false", "New columns go before the first partition column",
     Flag<&O::adds_before_partition>},
});

}  // namespace

int64_t LifeOptions::period_millis() const {
  constexpr std::array<int64_t, 3> kHours{24, 1, 2};
  return tag_period_millis.value_or(kHours[static_cast<size_t>(tag_period)] * kMillisPerHour);
}

std::span<const OptionSpec<LifeOptions>> LifeSpecs() { return kSpecs; }

Result<LifeOptions> LifeOptionsOf(const TableSchema& schema) {
  LifeOptions options;
  LIMNO_TRY(ApplyOptions(LifeSpecs(), schema.raw_options, options));
  if (options.period_millis() == 0) return Invalid("option tag.creation-period-duration must be above 0");
  return options;
}

Status CheckLifeOptions(const TableSchema& schema) {
  const LifeOptions options = LIMNO_TRY(LifeOptionsOf(schema));
  const int64_t max_snapshots = options.max_snapshots.value_or(INT64_MAX);
  if (options.min_snapshots > max_snapshots) {
    return Invalid("option snapshot.num-retained.max is below snapshot.num-retained.min, {}", options.min_snapshots);
  }
  if (options.min_changelogs.value_or(options.min_snapshots) > options.max_changelogs.value_or(max_snapshots)) {
    return Invalid("option changelog.num-retained.max is below changelog.num-retained.min");
  }
  if (options.tag_delay_millis >= options.period_millis()) {
    return Invalid("option tag.creation-delay must be shorter than the period");
  }
  if (options.batch_tag.contains('/')) return Invalid("option tag.batch.customized-name may not have a /");
  if (!options.process_zone.empty())
    LIMNO_TRY(Naming("option sink.process-time-zone", WallClock(0, options.process_zone)));
  LIMNO_TRY(Naming("option sink.watermark-time-zone", WallClock(0, options.watermark_zone)));
  if (!options.partition_millis) return {};
  if (schema.partition.empty()) return Invalid("option partition.expiration-time needs a partitioned table");
  LIMNO_TRY(Naming("option partition.timestamp-formatter", TimePattern::Compile(options.partition_formatter)));
  return {};
}

}  // namespace limno::paimon
