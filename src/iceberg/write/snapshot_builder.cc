#include "iceberg/write/snapshot_builder.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <unordered_set>

#include "base/try.h"
#include "iceberg/write/summary.h"

namespace limno::iceberg {
namespace {

// One manifest has one spec, and either data or deletes.
using ManifestKind = std::pair<int32_t, bool>;

ManifestKind KindOf(const ContentFile& file) { return {file.spec_id, file.content != Content::kData}; }

int64_t NewSnapshotId(const TableMetadata& metadata) {
  std::random_device bits;
  while (true) {
    const int64_t id = std::uniform_int_distribution<int64_t>(1, INT64_MAX)(bits);
    if (metadata.FindSnapshot(id) == nullptr) return id;
  }
}

std::string OperationOf(const Edit& edit) {
  if (!edit.operation.empty()) return edit.operation;
  const auto data =
      std::ranges::count(edit.added, Content::kData, [](const Entry& entry) { return entry->file.content; });
  if (data == std::ssize(edit.added) && edit.removed.empty() && edit.covered.empty()) return "append";
  return data == 0 ? "delete" : "overwrite";
}

// The paths of the small manifests of each kind that has too many. One that is larger than all of those together stays,
// so that an entry is rewritten only a few times.
std::set<std::string> PiledUp(std::span<const ManifestFile> manifests, const Settings& settings) {
  std::map<ManifestKind, std::vector<const ManifestFile*>> small;
  for (const ManifestFile& manifest : manifests) {
    if (manifest.bytes < settings.manifest_bytes / 2)
      small[{manifest.spec_id, manifest.holds_deletes}].push_back(&manifest);
  }
  const auto size_of = [](const ManifestFile* manifest) {
    return int64_t{manifest->added_files.value_or(1)} + manifest->existing_files.value_or(0);
  };
  std::set<std::string> paths;
  for (std::vector<const ManifestFile*>& kind : small | std::views::values) {
    if (!settings.merge_manifests || std::ssize(kind) < std::max<int64_t>(settings.manifest_merge_count, 2)) continue;
    std::ranges::sort(kind, {}, size_of);
    int64_t smaller = 0;
    for (const ManifestFile* manifest : kind) smaller += size_of(manifest);
    while (kind.size() > 2 && 2 * size_of(kind.back()) > smaller) {
      smaller -= size_of(kind.back());
      kind.pop_back();
    }
    for (const ManifestFile* manifest : kind) paths.insert(manifest->path);
  }
  return paths;
}

}  // namespace

Entries UnneededDeletes(const LiveFiles& live, const Edit& edit) {
  std::unordered_set<const ManifestEntry*> needed;
  // The lowest sequence number among the data files that each list of equality deletes is for.
  std::map<std::shared_ptr<const Entries>, int64_t> oldest;
  const auto note_keys = [&](const FileDeletes& deletes, int64_t sequence) {
    for (const auto& list : deletes.keys) {
      int64_t& lowest = oldest.try_emplace(list, sequence).first->second;
      lowest = std::min(lowest, sequence);
    }
  };
  std::unordered_set<const ManifestEntry*> removed;
  for (const Entry& entry : edit.removed) removed.insert(entry.get());
  for (const Entry& data : live.data) {
    if (removed.contains(data.get())) continue;
    const FileDeletes deletes = live.index.For(*data);
    const auto covered = edit.covered.find(data->file.path);
    const bool is_covered = covered != edit.covered.end();
    for (const Entry& entry : is_covered ? Entries{covered->second.kept} : deletes.positions)
      needed.insert(entry.get());
    note_keys(deletes, std::max(data->sequence.value_or(0), is_covered ? covered->second.keys_up_to : 0));
  }
  // A rewrite's outputs keep an earlier sequence number. No position delete that is there can name them.
  for (const Entry& entry : edit.added) {
    if (entry->file.content == Content::kData && entry->sequence) note_keys(live.index.For(*entry), *entry->sequence);
  }
  for (const auto& [list, sequence] : oldest) {
    for (const Entry& entry : *list) {
      if (entry->sequence > sequence) needed.insert(entry.get());
    }
  }
  return {std::from_range,
          live.deletes | std::views::filter([&](const Entry& entry) { return !needed.contains(entry.get()); })};
}

bool MayHaveBeenCleaned(int64_t started_millis, const Context& context) {
  constexpr int64_t kTrustedMillis = int64_t{24} * 60 * 60 * 1000;
  return started_millis <= context.clock().NowMillis() - kTrustedMillis;
}

Status CheckStillThere(const Store& store, const Entries& files) {
  for (const Entry& entry : files) {
    if (!LIMNO_TRY(store.context().file_system().Exists(LIMNO_TRY(store.Resolve(entry->file.path)))))
      return Fail(ErrorKind::kConflict, "{} was removed before its commit", entry->file.path);
  }
  return {};
}

Status CheckBranch(const Store& store, std::string_view branch) {
  const auto ref = store.metadata().refs.find(branch);
  if (branch == kMainBranch || (ref != store.metadata().refs.end() && ref->second.is_branch)) return {};
  return Fail(ErrorKind::kNotFound, "{} has no branch \"{}\"", store.root(), branch);
}

SnapshotBuilder::SnapshotBuilder(Store base, std::string branch, NewFiles& new_files)
    : store_(std::move(base)), branch_(std::move(branch)), new_files_(new_files) {
  change_.requirements = {AssertUuid{store_.metadata().uuid},
                          AssertRef{branch_, head() == nullptr ? std::nullopt : std::optional(head()->id)}};
}

Result<const LiveFiles*> SnapshotBuilder::Live() {
  if (!live_) live_ = LIMNO_TRY(LiveFiles::LoadAll(store_, head()));
  return &*live_;
}

Result<std::vector<ManifestFile>> SnapshotBuilder::Manifests() const {
  std::vector<ManifestFile> manifests;
  if (head() != nullptr) manifests = LIMNO_TRY(ReadManifestList(store_, *head()));
  std::erase_if(manifests, std::not_fn(&ManifestFile::may_have_live_files));
  return manifests;
}

Status SnapshotBuilder::Apply(std::vector<Update> updates) {
  change_.updates.append_range(updates);
  const int64_t now = store_.context().clock().NowMillis();
  store_ = LIMNO_TRY(store_.With(LIMNO_TRY(ApplyChange(store_.metadata(), {{}, std::move(updates)}, now))));
  return {};
}

Result<int32_t> SnapshotBuilder::UnpartitionedSpec() {
  const auto is_empty = [](const PartitionSpec& spec) { return spec.fields.empty(); };
  if (std::ranges::none_of(store_.metadata().specs, is_empty)) LIMNO_TRY(Apply({AddSpec{{.id = -1}}}));
  return std::ranges::find_if(store_.metadata().specs, is_empty)->id;
}

Result<std::vector<ManifestFile>> SnapshotBuilder::NextManifests(const Snapshot& snapshot, const Edit& edit) {
  std::vector<ManifestFile> kept = LIMNO_TRY(Manifests());
  std::set<std::string> paths = PiledUp(kept, store_.settings());
  std::unordered_set<std::string> removed;
  for (const Entry& entry : edit.removed) {
    paths.insert(*live_->manifests.at(entry.get()));
    removed.insert(IdentityOf(entry->file));
  }
  // Old lists may lack the counts that a new one must have.
  const auto rest = std::ranges::stable_partition(kept, [&](const ManifestFile& manifest) {
    return !edit.regroups && !paths.contains(manifest.path) && manifest.added_rows && manifest.existing_rows;
  });
  std::map<ManifestKind, Entries> fresh;
  std::map<ManifestKind, Entries> carried;
  for (const Entry& entry : edit.added) fresh[KindOf(entry->file)].push_back(entry);
  for (const Entry& entry : LIMNO_TRY(ReadManifests(store_, rest, std::nullopt)) | std::views::join) {
    if (entry->status == EntryStatus::kDeleted) continue;
    const auto copy = std::make_shared<ManifestEntry>(*entry);
    copy->status = removed.contains(IdentityOf(entry->file)) ? EntryStatus::kDeleted : EntryStatus::kExisting;
    if (copy->status == EntryStatus::kDeleted) copy->snapshot_id = snapshot.id;
    carried[KindOf(entry->file)].push_back(copy);
  }
  kept.erase(rest.begin(), rest.end());
  std::vector<ManifestFile> manifests;
  for (auto* kinds : {&fresh, &carried}) {
    for (Entries& entries : *kinds | std::views::values) {
      SortByPartition(entries);
      manifests.append_range(LIMNO_TRY(WriteManifests(store_, snapshot, entries, new_files_)));
    }
  }
  manifests.append_range(kept);
  return manifests;
}

Status SnapshotBuilder::Add(Edit edit) {
  const TableMetadata& metadata = store_.metadata();
  LIMNO_TRY(CheckBranch(store_, branch_));
  edit.summary["operation"] = OperationOf(edit);
  if (edit.tidies || !edit.removed.empty() || !edit.covered.empty()) {
    edit.removed.append_range(UnneededDeletes(*LIMNO_TRY(Live()), edit));
  }
  if (edit.added.empty() && edit.removed.empty() && !edit.regroups && !edit.always) return {};

  const Snapshot* parent = head();
  Snapshot snapshot{.id = NewSnapshotId(metadata),
                    .parent_id = parent == nullptr ? std::nullopt : std::optional(parent->id),
                    .sequence = metadata.format_version == 1 ? 0 : metadata.last_sequence + 1,
                    .time_millis = std::max(store_.context().clock().NowMillis(), metadata.updated_millis),
                    .summary = Summarize(edit.added, edit.removed, parent),
                    .schema_id = metadata.schema_id};
  snapshot.summary.merge(edit.summary);
  LIMNO_TRY(WriteManifestList(store_, snapshot, LIMNO_TRY(NextManifests(snapshot, edit)), new_files_));
  for (const Entry& entry : edit.added) added_paths_.push_back(entry->file.path);
  SnapshotRef ref = parent == nullptr ? SnapshotRef{} : metadata.refs.at(branch_);
  snapshot_id_ = ref.snapshot_id = snapshot.id;
  live_.reset();
  return Apply({AddSnapshot{std::move(snapshot)}, SetRef{branch_, ref}});
}

Result<std::optional<int64_t>> CommitSnapshots(const Store& opened, std::string_view branch,
                                               const std::function<Status(SnapshotBuilder&)>& build,
                                               NewFiles& new_files) {
  std::optional<int64_t> id;
  std::vector<std::string> added;
  const Result<Store> committed =
      CommitChange(opened, [&](const Store& base, NewFiles& metadata_files) -> Result<Change> {
        SnapshotBuilder builder(base, std::string(branch), metadata_files);
        LIMNO_TRY(build(builder));
        id = builder.snapshot_id();
        added = builder.added_paths();
        return id ? builder.change() : Change{};
      });
  if (committed.ok()) {
    new_files.KeepNamed(std::vector<std::string_view>(std::from_range, added));
    return id;
  }
  if (committed.error().kind == ErrorKind::kCommitUnknown) new_files.Keep();
  return committed.error();
}

}  // namespace limno::iceberg
