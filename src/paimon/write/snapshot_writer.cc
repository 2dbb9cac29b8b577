#include "paimon/write/snapshot_writer.h"

#include "base/text.h"
#include "base/try.h"
#include "paimon/features.h"
#include "paimon/metadata/paths.h"
#include "paimon/write/manifest_writer.h"
#include "table/commit_loop.h"

namespace limno::paimon {
namespace {

Result<RecordFile> WriteList(const Store& store, const std::vector<ManifestFile>& manifests, NewFiles& new_files) {
  std::vector<const ManifestFile*> records;
  records.reserve(manifests.size());
  for (const ManifestFile& manifest : manifests) records.push_back(&manifest);
  return WriteRecords(store, records, new_files);
}

Result<Snapshot> WriteMetadata(const SnapshotFiles& files, const CommitLabel& label, NewFiles& new_files) {
  const Store& store = files.store();
  Snapshot next = store.snapshot() == nullptr ? Snapshot{} : *store.snapshot();
  if (next.schema_id != store.schema().id) next.statistics.reset();
  ++next.id;
  next.schema_id = store.schema().id;
  next.commit_user = label.stream.user.empty() ? NewUuid() : label.stream.user;
  next.commit_identifier = label.stream.user.empty() ? INT64_MAX : label.stream.identifier;
  next.watermark = std::max(next.watermark, label.stream.watermark_millis);
  next.kind = label.kind;
  next.writer_version = label.foreign ? std::nullopt : std::optional<std::string>(kWriterVersion);
  // Time travel searches by time, so it must not go back with a clock.
  next.time_millis = std::max(next.time_millis, store.context().clock().NowMillis());
  next.delta_rows = 0;
  for (const File& entry : files.delta())
    next.delta_rows += entry->kind == kAdded ? entry->file.rows : -entry->file.rows;
  next.total_rows += next.delta_rows;

  RecordFile list = LIMNO_TRY(WriteList(
      store, LIMNO_TRY(MergeManifests(store, files.manifests(), label.merges_manifests, new_files)), new_files));
  next.base_list = list.name;
  next.base_list_bytes = list.bytes;
  list = LIMNO_TRY(WriteList(store, LIMNO_TRY(WriteManifests(store, files.delta(), new_files)), new_files));
  next.delta_list = list.name;
  next.delta_list_bytes = list.bytes;
  next.changelog_list.reset();
  next.changelog_list_bytes.reset();
  next.changelog_rows = 0;
  if (!files.changelog().empty()) {
    list = LIMNO_TRY(WriteList(store, LIMNO_TRY(WriteManifests(store, files.changelog(), new_files)), new_files));
    next.changelog_list = list.name;
    next.changelog_list_bytes = list.bytes;
    for (const File& entry : files.changelog()) *next.changelog_rows += entry->file.rows;
  }
  if (files.indexes_changed()) {
    const std::vector<const IndexEntry*> indexes = files.AllIndexes();
    next.index_manifest.reset();
    if (!indexes.empty()) next.index_manifest = LIMNO_TRY(WriteRecords(store, indexes, new_files)).name;
  }
  return next;
}

Result<bool> BaseUnchanged(const Store& store) {
  if (const Snapshot* base = store.snapshot()) {
    const Result<Snapshot> now = store.SnapshotAt(base->id);
    return !IsNotFound(now) && LIMNO_TRY(now).delta_list == base->delta_list;
  }
  // The first snapshot has no base. It may have been made and expired only if there are later ones.
  std::vector<int64_t> later = LIMNO_TRY(store.SnapshotIds());
  std::erase(later, 1);
  if (!later.empty() && (later[0] > 2 || store.Hint("EARLIEST") > 1)) return false;
  return store.context().file_system().Exists(
      std::format("{}/schema/schema-{}", store.branch_root(), store.schema().id));
}

Result<Attempt> PublishSnapshot(const Store& store, const Snapshot& snapshot) {
  VersionFile version{store.branch_root() + "/snapshot", std::format("snapshot-{}", snapshot.id),
                      ToSnapshotFile(snapshot)};
  // A base that Java is about to replace must not be built on: its writer will remove the files that it refers to.
  version.is_rival = [of_next = RivalOf(version.name), of_base = RivalOf(std::format("snapshot-{}", snapshot.id - 1))](
                         std::string_view file) { return of_next(file) || of_base(file); };
  version.base_unchanged = [&] { return BaseUnchanged(store); };
  return Publish(version, store.context());
}

// Hints only save a listing, so a failure here is none of the commit's.
void WriteHints(const Store& store, int64_t id) {
  FileSystem& file_system = store.context().file_system();
  if (id == 1) std::ignore = file_system.Replace(store.branch_root() + "/snapshot/EARLIEST", "1");
  std::ignore = file_system.Replace(store.branch_root() + "/snapshot/LATEST", std::to_string(id));
}

void KeepReferenced(const SnapshotFiles& files, NewFiles& new_files) {
  std::vector<std::string_view> names;
  for (const Files* entries : {&files.delta(), &files.changelog()}) {
    for (const File& entry : *entries) {
      names.push_back(entry->file.name);
      names.append_range(entry->file.extra_files);
    }
  }
  for (const IndexEntry* index : files.AllIndexes()) names.push_back(index->name);
  new_files.KeepNamed(names);
}

}  // namespace

Result<std::optional<int64_t>> CommitSnapshot(const Address& address, const CommitLabel& label,
                                              const std::function<Status(SnapshotFiles&)>& change,
                                              NewFiles& new_files) {
  const Context& context = address.context;
  std::optional<Store> opened = LIMNO_TRY(Store::Open(address));
  const Options& options = opened->schema().options;
  const RetryPolicy policy{options.commit_retries, options.min_retry_millis, options.max_retry_millis};
  std::optional<int64_t> id;
  const auto attempt = [&]() -> Result<Attempt> {
    const Store store = opened ? *std::exchange(opened, std::nullopt) : LIMNO_TRY(Store::Open(address));
    LIMNO_TRY(CheckWritable(store.schema()));
    SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
    LIMNO_TRY(change(files));
    files.DropPassingFiles();
    const Snapshot base = store.snapshot() == nullptr ? Snapshot{} : *store.snapshot();
    const bool relabels =
        label.stream.watermark_millis > base.watermark || (label.merges_manifests && files.manifests().size() > 1);
    if (files.delta().empty() && files.changelog().empty() && !files.indexes_changed() && !relabels)
      return Attempt::kCommitted;

    NewFiles metadata(context);
    const Snapshot snapshot = LIMNO_TRY(WriteMetadata(files, label, metadata));
    const Result<Attempt> outcome = PublishSnapshot(store, snapshot);
    if (outcome.ok() && *outcome == Attempt::kCommitted) {
      metadata.Keep();
      KeepReferenced(files, new_files);
      WriteHints(store, *(id = snapshot.id));
    } else if (!outcome.ok() && outcome.error().kind == ErrorKind::kCommitUnknown) {
      metadata.Keep();
      new_files.Keep();
    }
    return outcome;
  };
  LIMNO_TRY(RetryRaces(policy, attempt, context));
  return id;
}

}  // namespace limno::paimon
