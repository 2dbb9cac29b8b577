#include "paimon/changes/planner.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "paimon/changes/split_rows.h"
#include "paimon/metadata/holds.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/packer.h"

namespace limno::paimon {
namespace {

std::shared_ptr<const Place> PlaceOf(const Store& store, const Partition& partition, DeletionVectors deleted = {}) {
  return std::make_shared<const Place>(
      store, Partition{.row = partition.row, .values = partition.values, .directory = partition.directory},
      std::move(deleted));
}

std::optional<std::pair<std::string_view, int64_t>> VectorOf(const Place& place, const File& entry) {
  const auto found = place.deleted.find(entry->file.name);
  if (found == place.deleted.end()) return std::nullopt;
  return {{found->second.path, found->second.offset}};
}

std::map<std::string_view, File> ByName(const Files& files) {
  std::map<std::string_view, File> named;
  for (const File& entry : files) named[entry->file.name] = entry;
  return named;
}

}  // namespace

ChangePlanner::ChangePlanner(Store store, const Predicate& filter)
    : store_(std::move(store)), filter_(OnColumns(filter, store_.schema())) {}

Result<Files> ChangePlanner::Matching(const Predicate& filter, Files files, const Place& place) const {
  Files kept;
  for (File& entry : files) {
    if (LIMNO_TRY(MatchFile(store_, filter, entry->file, place.partition.values)) != Match::kNone) {
      kept.push_back(std::move(entry));
    }
  }
  return kept;
}

void ChangePlanner::AddRaw(const Side& side) {
  // The changes of a bucket stay in one split, which keeps them in order.
  const bool bucketed = store_.schema().bucketed();
  Packer packer(store_.schema().options, splits_, [&] {
    auto split = std::make_shared<DataSplit>(side.place);
    split->streaming = true;
    return split;
  });
  DataSplit* split = nullptr;
  for (const File& entry : side.files) {
    if (split == nullptr || !bucketed) split = &packer.RoomFor({&entry, 1});
    split->groups.push_back({{entry}});
  }
}

Status ChangePlanner::AddList(const Snapshot& snapshot, const std::string& list) {
  const Store store = store_.At(snapshot);
  const std::vector<ManifestFile> manifests = LIMNO_TRY(ReadRecords<ManifestFile>(store, list));
  std::map<std::string, std::map<int32_t, Files>> partitions;
  for (const File& entry : LIMNO_TRY(ReadManifests(store, manifests)) | std::views::join) {
    if (entry->kind == kAdded) partitions[entry->partition][entry->bucket].push_back(entry);
  }
  for (auto& [row, buckets] : partitions) {
    const auto place = PlaceOf(store, LIMNO_TRY(NewPartition(store, row)));
    for (Files& files : buckets | std::views::values) {
      AddRaw({place, LIMNO_TRY(Matching(filter_, std::move(files), *place))});
    }
  }
  return {};
}

Status ChangePlanner::AddDelta(const Snapshot& snapshot) { return AddList(snapshot, snapshot.delta_list); }

Status ChangePlanner::AddCommit(const Snapshot& snapshot, IncrementalMode mode) {
  if (mode != IncrementalMode::kDelta && snapshot.changelog_list) return AddList(snapshot, *snapshot.changelog_list);
  if (mode == IncrementalMode::kChangelog || snapshot.kind != "APPEND") return {};
  // The producer of that time counts: commits from before there was one have no changelog.
  const std::shared_ptr<const TableSchema> then = LIMNO_TRY(store_.SchemaAt(snapshot.schema_id));
  const bool produced = then->keyed() && then->options.changelog_producer != ChangelogProducer::kNone;
  return produced && mode != IncrementalMode::kDelta ? Status{} : AddDelta(snapshot);
}

Result<std::vector<ChangePlanner::Bucket>> ChangePlanner::PairBuckets(const std::optional<Snapshot>& before,
                                                                      const Snapshot& after) const {
  const Predicate on_keys = OnKeys(filter_, store_.schema());
  const Store later = store_.At(after);
  const Store earlier = before ? store_.At(*before) : later;
  std::map<std::pair<std::string, int32_t>, Bucket> paired;
  for (const auto& [store, side] : {std::pair(&earlier, &Bucket::before), std::pair(&later, &Bucket::after)}) {
    if (store == &earlier && !before) continue;
    SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(*store));
    for (const Partition* partition : LIMNO_TRY(files.Select(filter_))) {
      const auto place = PlaceOf(*store, *partition, LIMNO_TRY(DeletionVectorsOf(*store, *partition)));
      const Bucket empty{{PlaceOf(earlier, *partition)}, {PlaceOf(later, *partition)}};
      for (const auto& [number, entries] : partition->buckets) {
        if (number == kPostponedBucket) continue;
        Bucket& bucket = paired.try_emplace({partition->row, number}, empty).first->second;
        bucket.*side = {place, LIMNO_TRY(Matching(on_keys, entries, *place))};
      }
    }
  }
  return std::vector<Bucket>(std::from_range, paired | std::views::values | std::views::as_rvalue);
}

Status ChangePlanner::AddWhole(const Bucket& bucket, bool removed) {
  std::shared_ptr<DataSplit> before;
  Packer packer(store_.schema().options, splits_, [&] {
    auto split = std::make_shared<DataSplit>(bucket.after.place);
    split->streaming = true;
    split->before = before = std::make_shared<DataSplit>(bucket.before.place);
    return split;
  });
  for (Overlap& group : LIMNO_TRY(GroupFiles(store_.schema(), (removed ? bucket.before : bucket.after).files))) {
    DataSplit& split = packer.RoomFor(Flatten(group));
    (removed ? *before : split).groups.push_back(std::move(group));
  }
  return {};
}

Status ChangePlanner::AddChanged(const Bucket& bucket) {
  const TableSchema& schema = store_.schema();
  const std::map<std::string_view, File> old_files = ByName(bucket.before.files);
  const std::map<std::string_view, File> new_files = ByName(bucket.after.files);
  const auto changed = [&](const File& entry) {
    return !old_files.contains(entry->file.name) || !new_files.contains(entry->file.name) ||
           VectorOf(*bucket.before.place, entry) != VectorOf(*bucket.after.place, entry);
  };
  Files all = bucket.before.files;
  std::ranges::copy_if(bucket.after.files, std::back_inserter(all),
                       [&](const File& entry) { return !old_files.contains(entry->file.name); });
  std::shared_ptr<DataSplit> before;
  Packer packer(schema.options, splits_, [&] {
    auto split = std::make_shared<DataSplit>(bucket.after.place);
    split->before = before = std::make_shared<DataSplit>(bucket.before.place);
    return split;
  });
  // Files that both sides share are read too where keys overlap, as they hold what a changed key had before.
  for (const Overlap& group : LIMNO_TRY(GroupFiles(schema, std::move(all)))) {
    const Files members = Flatten(group);
    if (std::ranges::none_of(members, changed)) continue;
    Files old_members;
    Files new_members;
    for (const File& entry : members) {
      if (old_files.contains(entry->file.name)) old_members.push_back(entry);
      if (const auto found = new_files.find(entry->file.name); found != new_files.end()) {
        new_members.push_back(found->second);
      }
    }
    removes_files_ |= new_members.size() < members.size();
    packer.RoomFor(members).groups.append_range(LIMNO_TRY(GroupFiles(schema, std::move(new_members))));
    before->groups.append_range(LIMNO_TRY(GroupFiles(schema, std::move(old_members))));
  }
  return {};
}

Status ChangePlanner::AddOverwrite(const Snapshot& snapshot) {
  std::optional<Snapshot> parent;
  if (snapshot.id > 1) {
    Result<Snapshot> found = store_.SnapshotAt(snapshot.id - 1);
    if (IsNotFound(found)) {
      return Fail(ErrorKind::kNotFound, "what snapshot {} of {} deleted is not known, as its parent has expired",
                  snapshot.id, store_.root());
    }
    parent = LIMNO_TRY(std::move(found));
  }
  // All deletes come first, as a key may have moved to another bucket.
  std::vector<Bucket> replaced;
  for (Bucket& bucket : LIMNO_TRY(PairBuckets(parent, snapshot))) {
    const std::map<std::string_view, File> old_files = ByName(bucket.before.files);
    const auto stays = [&](const File& entry) { return old_files.contains(entry->file.name); };
    if (std::ranges::any_of(bucket.after.files, stays)) {
      LIMNO_TRY(AddChanged(bucket));
      continue;
    }
    LIMNO_TRY(AddWhole(bucket, true));
    replaced.push_back(std::move(bucket));
  }
  for (const Bucket& bucket : replaced) LIMNO_TRY(AddWhole(bucket, false));
  return AddPostponed(parent, snapshot);
}

Status ChangePlanner::AddDifference(const std::optional<Snapshot>& before, const Snapshot& after) {
  const std::vector<Bucket> buckets = LIMNO_TRY(PairBuckets(before, after));
  std::map<std::string_view, int32_t> counts;
  for (const Bucket& bucket : buckets) {
    for (const Side* side : {&bucket.before, &bucket.after}) {
      if (side->files.empty() || !store_.schema().keyed()) continue;
      const ManifestEntry& entry = *side->files.front();
      const int32_t count = counts.emplace(entry.partition, entry.total_buckets).first->second;
      if (count == entry.total_buckets) continue;
      return Unsupported("{} went from {} to {} buckets on the way to snapshot {}, so its keys cannot be compared",
                         side->place->partition.directory, count, entry.total_buckets, after.id);
    }
  }
  for (const Bucket& bucket : buckets) LIMNO_TRY(AddChanged(bucket));
  return {};
}

Status ChangePlanner::AddExisting(const Snapshot& snapshot, int64_t lowest_level) {
  for (Bucket& bucket : LIMNO_TRY(PairBuckets(std::nullopt, snapshot))) {
    std::erase_if(bucket.after.files, [&](const File& entry) { return entry->file.level < lowest_level; });
    LIMNO_TRY(AddWhole(bucket, false));
  }
  return AddPostponed(std::nullopt, snapshot);
}

// With a producer, rows that wait for a bucket are announced when they get one.
Status ChangePlanner::AddPostponed(const std::optional<Snapshot>& before, const Snapshot& after) {
  const TableSchema& schema = store_.schema();
  if (!schema.postponed_buckets() || schema.options.changelog_producer != ChangelogProducer::kNone) return {};
  const auto waiting = [&](const Snapshot& snapshot) -> Result<std::vector<Side>> {
    std::vector<Side> sides;
    SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store_.At(snapshot)));
    for (const Partition* partition : LIMNO_TRY(files.Select(filter_))) {
      const auto found = partition->buckets.find(kPostponedBucket);
      if (found != partition->buckets.end()) sides.emplace_back(PlaceOf(files.store(), *partition), found->second);
    }
    return sides;
  };
  std::set<std::string> known;
  for (const Side& side : before ? LIMNO_TRY(waiting(*before)) : std::vector<Side>()) {
    for (const File& entry : side.files) known.insert(entry->file.name);
  }
  for (Side& side : LIMNO_TRY(waiting(after))) {
    std::erase_if(side.files, [&](const File& entry) { return known.erase(entry->file.name) > 0; });
    AddRaw(side);
  }
  if (known.empty()) return {};
  return Unsupported("snapshot {} of {} deleted rows that had no bucket yet, which Limno cannot read as changes",
                     after.id, store_.root());
}

Result<std::optional<Snapshot>> FindCommit(const Store& store, int64_t id) {
  // Expiry writes the changelog before it removes the snapshot, so this order misses neither.
  Result<Snapshot> snapshot = store.SnapshotAt(id);
  if (IsNotFound(snapshot)) snapshot = ChangelogAt(store, id);
  if (IsNotFound(snapshot)) return std::nullopt;
  return LIMNO_TRY(std::move(snapshot));
}

Error Gap(const Store& store, int64_t id) {
  return Fail(ErrorKind::kNotFound, "snapshot {} of {} has expired, and its changes with it", id, store.root());
}

}  // namespace limno::paimon
