#include "iceberg/maintain/retention.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "table/retention.h"

namespace limno::iceberg {
namespace {

// Empty unless a streaming job made the snapshot.
std::string JobOf(const Snapshot& snapshot) {
  std::string job;
  for (const auto& [key, value] : snapshot.summary) {
    if (key == "flink.job-id" || key == "flink.operator-id" || key == "spark.sql.streaming.queryId") job += value + "/";
    if (key == "flink.max-committed-checkpoint-id" || key.starts_with("kafka.connect.offsets")) job += key + "/";
  }
  return job;
}

// When each snapshot was last known to be the latest of a branch. A query may have started on it until then.
std::unordered_map<int64_t, int64_t> LastCurrentTimes(const TableMetadata& table) {
  std::unordered_map<int64_t, int64_t> times;
  const auto raise = [&](int64_t id, int64_t time_millis) { times[id] = std::max(times[id], time_millis); };
  for (const Snapshot& snapshot : table.snapshots) {
    raise(snapshot.id, snapshot.time_millis);
    if (snapshot.parent_id) raise(*snapshot.parent_id, snapshot.time_millis);
  }
  const auto& log = table.snapshot_log;
  for (size_t i = 1; i < log.size(); ++i) raise(log[i - 1].snapshot_id, log[i].time_millis);
  return times;
}

}  // namespace

std::vector<const Snapshot*> LastStreamingCommits(const Store& store, int64_t now_millis) {
  std::map<std::string, const Snapshot*> last;
  for (const Snapshot& snapshot : store.metadata().snapshots) {
    const std::string job = JobOf(snapshot);
    if (job.empty() || AgeAt(snapshot.time_millis, now_millis) >= store.settings().checkpoint_age_millis) continue;
    const Snapshot*& known = last[job];
    if (known == nullptr ||
        std::tie(known->sequence, known->time_millis) <= std::tie(snapshot.sequence, snapshot.time_millis)) {
      known = &snapshot;
    }
  }
  std::vector<const Snapshot*> commits;
  commits.reserve(last.size());
  for (const auto& [job, snapshot] : last) commits.push_back(snapshot);
  return commits;
}

Expired FindExpired(const Store& store, const ExpireOptions& options, int64_t now_millis) {
  const TableMetadata& table = store.metadata();
  const Settings& settings = store.settings();
  const int64_t usual_age = options.older_than_millis.value_or(settings.max_snapshot_age_millis);
  const auto times = LastCurrentTimes(table);
  const auto age_of = [&](const Snapshot& snapshot) { return AgeAt(times.at(snapshot.id), now_millis); };
  const std::vector<const Snapshot*> streaming = LastStreamingCommits(store, now_millis);

  Expired expired;
  std::unordered_set<const Snapshot*> kept(streaming.begin(), streaming.end());
  std::unordered_set<const Snapshot*> on_branches;
  for (const auto& [name, ref] : table.refs) {
    const Snapshot* head = table.FindSnapshot(ref.snapshot_id);
    const int64_t max_ref_age = ref.max_ref_age_millis.value_or(settings.max_ref_age_millis);
    if (name != kMainBranch && AgeAt(head->time_millis, now_millis) > max_ref_age) {
      expired.refs.push_back(name);
      continue;
    }
    kept.insert(head);
    if (!ref.is_branch) continue;
    const std::vector<const Snapshot*> history = table.Ancestry(head);
    on_branches.insert(history.begin(), history.end());
    // What stays is unbroken, so that it can be read as a stream.
    int64_t count = ref.min_snapshots.value_or(options.keep_last.value_or(settings.min_snapshots));
    for (int64_t i = 0; i < std::ssize(history); ++i) {
      const bool is_young = age_of(*history[i]) < ref.max_snapshot_age_millis.value_or(usual_age);
      if (is_young || std::ranges::contains(streaming, history[i])) count = std::max(count, i + 1);
    }
    kept.insert(history.begin(), history.begin() + std::clamp<int64_t>(count, 1, std::ssize(history)));
  }
  for (const Snapshot& snapshot : table.snapshots) {
    if (kept.contains(&snapshot) || (!on_branches.contains(&snapshot) && age_of(snapshot) < usual_age)) continue;
    expired.snapshot_ids.insert(snapshot.id);
  }
  return expired;
}

}  // namespace limno::iceberg
