#include "paimon/life/expire.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/changes/options.h"
#include "paimon/life/sweep.h"
#include "paimon/life/tags.h"
#include "paimon/metadata/holds.h"
#include "table/retention.h"

namespace limno::paimon {
namespace {

int64_t AgeOf(const Snapshot& snapshot, const Store& store) {
  return AgeAt(snapshot.time_millis, store.context().clock().NowMillis());
}

// Whether the table asks for changelogs to outlive their snapshots.
bool KeepsChangelogs(const LifeOptions& options) {
  return options.min_changelogs > options.min_snapshots ||
         options.max_changelogs > options.max_snapshots.value_or(INT32_MAX) ||
         options.changelog_millis > options.snapshot_millis.value_or(kUsualSnapshotMillis);
}

Result<bool> IsForgotten(const Expiry& expiry, const Consumer& consumer) {
  if (!expiry.options.consumer_millis) return false;
  const Context& context = expiry.store.context();
  const std::string path = NamedPath(expiry.store.address(), "consumer", consumer.id);
  const std::optional<int64_t> written = LIMNO_TRY(context.file_system().ModifiedMillis(path));
  if (!written || context.clock().NowMillis() - *written <= *expiry.options.consumer_millis) return false;
  // The file's time is by the store's clock.
  return LIMNO_TRY(StoreTime(expiry.store.branch_root() + "/consumer", context)) >
         *written + *expiry.options.consumer_millis;
}

// The first snapshot that a consumer has yet to read.
Result<int64_t> FirstUnread(const Expiry& expiry) {
  int64_t first = INT64_MAX;
  for (const Consumer& consumer : LIMNO_TRY(ListConsumers(expiry.store.address()))) {
    if (!std::ranges::contains(expiry.consumers, consumer.id)) first = std::min(first, consumer.next_snapshot);
  }
  return first;
}

// A job that restarts looks back through the snapshots for its last commit, and repeats it if that is gone.
Status KeepLastStreamingCommit(Expiry& expiry, std::span<const int64_t> ids) {
  const auto is_streaming = [](const Holder& holder) { return holder.snapshot().commit_identifier != INT64_MAX; };
  std::vector<Holder>& going = expiry.snapshots;
  const auto last = std::ranges::find_last_if(going, is_streaming);
  if (last.empty() || AgeOf(last.front().snapshot(), expiry.store) >= kJobPatienceMillis) return {};
  for (const int64_t id : ids.subspan(going.size()) | std::views::reverse) {
    if (is_streaming(LIMNO_TRY(ReadHolder(expiry.store, "snapshot", id)))) return {};
  }
  going.erase(last.begin(), last.end());
  return {};
}

Status FindSnapshots(Expiry& expiry, const Retention& retention, int64_t first_unread) {
  const Store& store = expiry.store;
  const std::vector<int64_t> ids = LIMNO_TRY(store.SnapshotIds());
  if (ids.empty()) return {};
  const int64_t most_going = std::min(std::ssize(ids) - retention.least, retention.limit);
  for (int64_t i = 0; i < most_going && ids[i] < first_unread; ++i) {
    // What an overwrite deleted is read from the snapshot before it.
    if (ids[i + 1] == first_unread && LIMNO_TRY(store.SnapshotAt(first_unread)).kind == "OVERWRITE" &&
        store.schema().keyed() && LIMNO_TRY(ChangeOptionsOf(store.schema())).follow_overwrites) {
      break;
    }
    // A query may have started on a snapshot until the next one came.
    if (std::ssize(ids) - i <= retention.most &&
        (retention.millis == INT64_MAX || AgeOf(LIMNO_TRY(store.SnapshotAt(ids[i + 1])), store) < retention.millis)) {
      break;
    }
    expiry.snapshots.push_back(LIMNO_TRY(ReadHolder(store, "snapshot", ids[i])));
  }
  LIMNO_TRY(KeepLastStreamingCommit(expiry, ids));
  expiry.first_snapshot = ids[expiry.snapshots.size()];
  return {};
}

Status FindChangelogs(Expiry& expiry, Retention retention, int64_t first_unread) {
  const Store& store = expiry.store;
  const LifeOptions& options = expiry.options;
  const bool keeps = KeepsChangelogs(options);
  const std::vector<int64_t> stored = LIMNO_TRY(ChangelogIds(store));
  std::vector<int64_t> ids = stored;
  for (const Holder& holder : expiry.snapshots) {
    if (keeps && !std::ranges::binary_search(stored, holder.snapshot().id)) ids.push_back(holder.snapshot().id);
  }
  std::ranges::sort(ids);
  retention.least = options.min_changelogs.value_or(retention.least);
  retention.most = options.max_changelogs.value_or(retention.most);
  retention.millis = options.changelog_millis.value_or(retention.millis);
  // Java's readers expect a last one.
  const int64_t most_going = std::min(std::ssize(ids) - (keeps ? 1 : 0), retention.limit);
  expiry.first_changelog = INT64_MAX;
  for (int64_t i = 0; i < most_going && ids[i] < first_unread; ++i) {
    const int64_t later = store.snapshot()->id - ids[i];
    if (later < retention.least) break;
    const bool is_stored = std::ranges::binary_search(stored, ids[i]);
    Holder holder = LIMNO_TRY(ReadHolder(store, is_stored ? "changelog" : "snapshot", ids[i]));
    if (later < retention.most && AgeOf(holder.snapshot(), store) < retention.millis) break;
    if (is_stored) expiry.changelogs.push_back(std::move(holder));
    ids[i] = 0;
  }
  std::erase(ids, 0);
  if (!ids.empty()) expiry.first_changelog = ids.front();
  for (const Holder& holder : expiry.snapshots) {
    if (keeps && holder.snapshot().id >= expiry.first_changelog) {
      expiry.new_changelogs.push_back({holder.path, holder.store, true});
    }
  }
  return {};
}

Status WriteHint(const Store& store, std::string_view name, int64_t id) {
  const std::string path = std::format("{}/{}", store.branch_root(), name);
  if (id == INT64_MAX) return RemoveWithChecksum(path, store.context());
  return ReplaceWithoutChecksum(path, std::to_string(id), store.context());
}

Status CheckStillUnread(const Expiry& expiry) {
  const int64_t unread = LIMNO_TRY(FirstUnread(expiry));
  const auto is_wanted = [&](const std::vector<Holder>& going) {
    return !going.empty() && going.back().snapshot().id >= unread;
  };
  if (is_wanted(expiry.changelogs) || (is_wanted(expiry.snapshots) && !expiry.options.consumers_hold_only_changelogs)) {
    return Fail(ErrorKind::kConflict, "a consumer has just started at snapshot {}; expire again", unread);
  }
  return {};
}

Status RemoveHolders(const Expiry& expiry) {
  const Store& store = expiry.store;
  const Context& context = store.context();
  LIMNO_TRY(CheckStillUnread(expiry));
  for (const std::string& name : expiry.tags) LIMNO_TRY(RemoveTag(store, name));
  for (const std::string& id : expiry.consumers) {
    LIMNO_TRY(RemoveWithChecksum(NamedPath(store.address(), "consumer", id), context));
  }
  for (const Holder& holder : expiry.new_changelogs) {
    const std::string path = NumberedPath(store.address(), "changelog", holder.snapshot().id);
    LIMNO_TRY(context.file_system().CreateIfAbsent(path, LIMNO_TRY(SnapshotFileOf(holder))));
  }
  if (!expiry.new_changelogs.empty()) {
    LIMNO_TRY(WriteHint(store, "changelog/LATEST", expiry.new_changelogs.back().snapshot().id));
  }
  if (!expiry.changelogs.empty()) {
    if (expiry.first_changelog == INT64_MAX) LIMNO_TRY(WriteHint(store, "changelog/LATEST", INT64_MAX));
    for (const Holder& holder : expiry.changelogs) LIMNO_TRY(RemoveWithChecksum(holder.path, context));
    LIMNO_TRY(WriteHint(store, "changelog/EARLIEST", expiry.first_changelog));
  }
  for (const Holder& holder : expiry.snapshots) {
    if (!LIMNO_TRY(context.file_system().Exists(NumberedPath(store.address(), "snapshot", expiry.first_snapshot)))) {
      return Fail(ErrorKind::kConflict, "snapshot {} was expired or rolled back meanwhile", expiry.first_snapshot);
    }
    LIMNO_TRY(RemoveWithChecksum(holder.path, context));
  }
  return expiry.snapshots.empty() ? Status{} : WriteHint(store, "snapshot/EARLIEST", expiry.first_snapshot);
}

}  // namespace

Status FindExpired(Expiry& expiry, const Retention& retention) {
  if (expiry.store.snapshot() == nullptr) return {};
  int64_t unread = INT64_MAX;
  for (const Consumer& consumer : LIMNO_TRY(ListConsumers(expiry.store.address()))) {
    if (LIMNO_TRY(IsForgotten(expiry, consumer))) {
      expiry.consumers.push_back(consumer.id);
    } else {
      unread = std::min(unread, consumer.next_snapshot);
    }
  }
  LIMNO_TRY(FindSnapshots(expiry, retention, expiry.options.consumers_hold_only_changelogs ? INT64_MAX : unread));
  return FindChangelogs(expiry, retention, unread);
}

Result<CleanResult> RemoveExpired(const Store& store, std::span<const Expiry> expiries, bool dry_run) {
  CleanResult result;
  std::vector<Holder> going;
  std::vector<Holder> coming;
  for (const Expiry& expiry : expiries) {
    const Address& address = expiry.store.address();
    for (const Holder& holder : expiry.snapshots) result.snapshot_ids.push_back(holder.snapshot().id);
    for (const Holder& holder : expiry.changelogs) result.files.push_back(holder.path);
    for (const std::string& id : expiry.consumers) result.files.push_back(NamedPath(address, "consumer", id));
    going.append_range(expiry.snapshots);
    going.append_range(expiry.changelogs);
    for (const std::string& name : expiry.tags) {
      result.files.push_back(NamedPath(address, "tag", name));
      going.push_back({result.files.back(), expiry.store.At(LIMNO_TRY(ReadTag(address, name)).snapshot)});
    }
    coming.append_range(expiry.new_changelogs);
  }
  if (going.empty() && result.files.empty()) return result;
  Sweep sweep = LIMNO_TRY(Sweep::Plan(store, going, coming));
  if (dry_run) {
    result.files.append_range(LIMNO_TRY(sweep.Unneeded()));
  } else {
    for (const Expiry& expiry : expiries) LIMNO_TRY(RemoveHolders(expiry));
    result.files.append_range(
        LIMNO_TRY(Naming("the snapshots were expired, but files are left for cleaning", sweep.Finish())));
  }
  std::ranges::sort(result.files);
  return result;
}

}  // namespace limno::paimon
