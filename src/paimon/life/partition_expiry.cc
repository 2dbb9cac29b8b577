#include "paimon/life/partition_expiry.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/life/time_pattern.h"
#include "paimon/metadata/paths.h"
#include "paimon/write/snapshot_writer.h"

namespace limno::paimon {
namespace {

// The pattern with the partition's values for `$column`. Empty if one of them is null.
std::optional<std::string> TimeText(std::string_view pattern, Fields fields, std::span<const Value> values) {
  std::string text;
  while (!pattern.empty()) {
    const Field* named = nullptr;
    for (const Field& field : fields) {
      const bool is_longest = named == nullptr || field.name.size() > named->name.size();
      if (pattern[0] == '$' && pattern.substr(1).starts_with(field.name) && is_longest) named = &field;
    }
    if (named != nullptr && IsNull(values[named - fields.data()])) return std::nullopt;
    text += named == nullptr ? std::string(1, pattern[0])
                             : PartitionText(values[named - fields.data()], named->type, /*legacy=*/true);
    pattern.remove_prefix(1 + (named == nullptr ? 0 : named->name.size()));
  }
  return text;
}

Result<std::vector<const Partition*>> FindOld(SnapshotFiles& files, const LifeOptions& options) {
  const Fields fields = files.store().schema().partition;
  const int64_t now = files.store().context().clock().NowMillis();
  const int64_t wall = LIMNO_TRY(WallClock(now));
  const TimePattern formatter =
      LIMNO_TRY(Naming("option partition.timestamp-formatter", TimePattern::Compile(options.partition_formatter)));
  const std::string pattern = options.partition_pattern.empty() ? "$" + fields[0].name : options.partition_pattern;
  const int64_t age = options.partition_millis.value();
  const auto is_young = [&](const Partition* partition) {
    if (options.partition_age == PartitionAge::kValuesTime) {
      const std::optional<std::string> text = TimeText(pattern, fields, partition->values);
      const std::optional<int64_t> time = text ? formatter.Parse(*text) : std::nullopt;
      return !time || *time >= wall - age;
    }
    // Writers record either their wall clock or UTC.
    return std::ranges::any_of(partition->buckets | std::views::values | std::views::join, [&](const File& file) {
      return file->file.creation_millis.value_or(INT64_MAX) >= std::min(now, wall) - age;
    });
  };
  std::vector<const Partition*> partitions = LIMNO_TRY(files.Select({}));
  std::erase_if(partitions, is_young);
  partitions.resize(std::min<size_t>(partitions.size(), options.max_expired_partitions));
  return partitions;
}

}  // namespace

Status ExpirePartitions(const Store& store, const LifeOptions& options, bool dry_run, CleanResult& result) {
  if (!options.partition_millis || store.schema().partition.empty()) return {};
  const size_t prefix = LIMNO_TRY(PartitionDirectory(store, {})).size() + 1;
  CleanResult dropped;
  const auto change = [&](SnapshotFiles& files) -> Status {
    dropped = {};
    for (const Partition* partition : LIMNO_TRY(FindOld(files, options))) {
      dropped.partitions.push_back(partition->directory.substr(prefix));
      for (const File& file : partition->buckets | std::views::values | std::views::join)
        dropped.rows += file->file.rows;
      if (!dry_run) files.Clear(partition->row);
    }
    return {};
  };
  NewFiles none(store.context());
  LIMNO_TRY(CommitSnapshot(store.address(), {"OVERWRITE"}, change, none));
  result.rows += dropped.rows;
  result.partitions.append_range(dropped.partitions);
  return {};
}

Result<bool> IsTimeForPartitions(const Store& store, const LifeOptions& options) {
  if (!options.partition_millis) return false;
  const Snapshot& latest = *store.snapshot();
  const int64_t interval = options.partition_check_millis;
  if (interval == 0 || (options.batches_check_partitions && latest.commit_identifier == INT64_MAX)) return true;
  // It is the first commit of each interval. A commit may have made two snapshots.
  const Result<Snapshot> before = store.SnapshotAt(latest.id - (latest.kind == "COMPACT" ? 2 : 1));
  if (IsNotFound(before)) return latest.id > 2;
  return LIMNO_TRY(before).time_millis / interval != latest.time_millis / interval;
}

}  // namespace limno::paimon
