#include "iceberg/read/time_travel.h"

#include <chrono>
#include <ranges>

namespace limno::iceberg {
namespace {

std::string_view BranchOf(const Store& store, const ScanOptions& options) {
  return options.branch ? *options.branch : store.branch();
}

// The id of the snapshot that was the branch's latest at a time, if that is still known. Only the main one has a log.
std::optional<int64_t> LatestAt(const TableMetadata& metadata, std::string_view branch, int64_t millis) {
  if (branch == kMainBranch) {
    for (const SnapshotLogEntry& entry : metadata.snapshot_log | std::views::reverse) {
      if (entry.time_millis <= millis) return entry.snapshot_id;
    }
    return std::nullopt;
  }
  for (const Snapshot* snapshot : metadata.Ancestry(metadata.Head(branch))) {
    if (snapshot->time_millis <= millis) return snapshot->id;
  }
  return std::nullopt;
}

Result<const Snapshot*> Named(const Store& store, std::string_view name, bool is_branch) {
  const TableMetadata& metadata = store.metadata();
  const auto ref = metadata.refs.find(name);
  if (ref == metadata.refs.end() ? is_branch && name == kMainBranch : ref->second.is_branch == is_branch)
    return metadata.Head(name);
  return Fail(ErrorKind::kNotFound, "{} has no {} \"{}\"", store.root(), is_branch ? "branch" : "tag", name);
}

int CountGiven(const auto&... options) { return (int{options.has_value()} + ...); }

}  // namespace

Result<const Snapshot*> SnapshotToRead(const Store& store, const ScanOptions& options) {
  const TableMetadata& metadata = store.metadata();
  if (CountGiven(options.snapshot, options.tag, options.as_of_millis, options.branch) > 1) {
    return Invalid("a scan takes only one of a snapshot, a tag, a branch and a time");
  }
  if (options.as_of_millis) {
    const std::optional<int64_t> id = LatestAt(metadata, store.branch(), *options.as_of_millis);
    if (const Snapshot* snapshot = id ? metadata.FindSnapshot(*id) : nullptr) return snapshot;
    return Fail(ErrorKind::kNotFound, "{} has no snapshot at or before {:%F %T} UTC", store.root(),
                std::chrono::sys_time(std::chrono::milliseconds(*options.as_of_millis)));
  }
  if (options.snapshot) {
    if (const Snapshot* snapshot = metadata.FindSnapshot(*options.snapshot)) return snapshot;
    return Fail(ErrorKind::kNotFound, "{} has no snapshot {}", store.root(), *options.snapshot);
  }
  return options.tag ? Named(store, *options.tag, false) : Named(store, BranchOf(store, options), true);
}

const TableSchema& SchemaToRead(const Store& store, const Snapshot* snapshot, const ScanOptions& options) {
  const bool travels = options.snapshot || options.tag || options.as_of_millis;
  const TableSchema* then =
      travels && snapshot->schema_id ? store.metadata().FindSchema(*snapshot->schema_id) : nullptr;
  return then == nullptr ? store.metadata().schema() : *then;
}

bool IsIncremental(const ScanOptions& options) {
  return options.changes || options.since_snapshot || options.since_tag || options.since_millis;
}

Result<std::optional<int64_t>> SnapshotToStartAfter(const Store& store, const ScanOptions& options) {
  if (CountGiven(options.since_snapshot, options.since_tag, options.since_millis) > 1) {
    return Invalid("a scan starts after only one of a snapshot, a tag and a time");
  }
  if (options.since_tag) return std::optional(LIMNO_TRY(Named(store, *options.since_tag, false))->id);
  if (options.since_millis) return LatestAt(store.metadata(), BranchOf(store, options), *options.since_millis);
  return options.since_snapshot;
}

}  // namespace limno::iceberg
