#include "paimon/write/streaming_writers.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/try.h"
#include "paimon/write/snapshot_writer.h"

namespace limno::paimon {
namespace {

constexpr int64_t kLongestSilenceMillis = 60 * 60 * 1000;
constexpr int64_t kSnapshotsSearched = 50;

// Newest first, by the commit user.
Result<std::map<std::string, std::vector<Snapshot>>> RecentStreamingCommits(const Store& store, int64_t now) {
  std::map<std::string, std::vector<Snapshot>> commits;
  const int64_t latest = store.snapshot()->id;
  for (int64_t id = latest; id > std::max<int64_t>(latest - kSnapshotsSearched, 0); --id) {
    const Result<Snapshot> found = id == latest ? *store.snapshot() : store.SnapshotAt(id);
    if (IsNotFound(found)) break;
    const Snapshot snapshot = LIMNO_TRY(found);
    if (now - snapshot.time_millis > 2 * kLongestSilenceMillis) break;
    if (snapshot.commit_identifier != INT64_MAX && snapshot.kind == "APPEND" &&
        snapshot.writer_version != kWriterVersion)
      commits[snapshot.commit_user].push_back(snapshot);
  }
  return commits;
}

bool IsRunning(std::span<const Snapshot> commits, int64_t now) {
  if (commits.size() < 2) return false;
  const int64_t usual_gap = (commits.front().time_millis - commits.back().time_millis) / (std::ssize(commits) - 1);
  return now - commits.front().time_millis < std::min(10 * usual_gap, kLongestSilenceMillis);
}

}  // namespace

Status CheckNoStreamingWriter(const Store& store, std::span<const Increment> increments, std::string_view own_user) {
  const TableSchema& schema = store.schema();
  const bool has_groups = std::ranges::any_of(schema.raw_options | std::views::keys,
                                              [](const std::string& key) { return key.ends_with(".sequence-group"); });
  const bool shareable =
      schema.options.write_only && !schema.dynamic_buckets() && (has_groups || !schema.sequence_fields.empty());
  if (!schema.keyed() || shareable || store.snapshot() == nullptr) return {};
  // With dynamic buckets, a job holds the whole partition, or the table if keys move between partitions.
  const auto place_of = [&](const ManifestEntry& entry) {
    return std::pair(schema.cross_partition() ? "" : entry.partition, schema.dynamic_buckets() ? 0 : entry.bucket);
  };
  std::set<std::pair<std::string, int32_t>> ours;
  for (const Increment& increment : increments) {
    for (const File& file : increment.files) {
      if (file->bucket != kPostponedBucket) ours.insert(place_of(*file));
    }
  }
  const int64_t now = store.context().clock().NowMillis();
  for (const auto& [user, commits] : LIMNO_TRY(RecentStreamingCommits(store, now))) {
    if (user == own_user || !IsRunning(commits, now)) continue;
    for (const Snapshot& commit : commits) {
      const std::vector<ManifestFile> manifests = LIMNO_TRY(ReadRecords<ManifestFile>(store, commit.delta_list));
      for (const File& file : LIMNO_TRY(ReadManifests(store, manifests)) | std::views::join) {
        if (!ours.contains(place_of(*file))) continue;
        return Fail(
            ErrorKind::kConflict,
            "the streaming writer \"{}\" is writing the same buckets of {}, and would not see this commit; stop "
            "it first. Nothing was committed",
            user, store.root());
      }
    }
  }
  return {};
}

}  // namespace limno::paimon
