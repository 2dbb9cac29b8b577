#include "paimon/life/reach.h"

#include <algorithm>
#include <ranges>

#include "base/tasks.h"
#include "base/try.h"
#include "paimon/metadata/holds.h"
#include "paimon/metadata/paths.h"

namespace limno::paimon {
namespace {

enum class IfMissing { kFail, kSkip };

template <typename T>
Result<T> Tolerating(IfMissing if_missing, Result<T> result) {
  return if_missing == IfMissing::kSkip && IsNotFound(result) ? T{} : std::move(result);
}

std::string NameOf(const std::string& name, const std::optional<std::string>& external_path) {
  return external_path ? external_path->substr(external_path->rfind('/') + 1) : name;
}

}  // namespace

Result<Holder> ReadHolder(const Store& store, std::string_view kind, int64_t id) {
  const bool is_changelog = kind == "changelog";
  return Holder{NumberedPath(store.address(), kind, id),
                store.At(LIMNO_TRY(is_changelog ? ChangelogAt(store, id) : store.SnapshotAt(id))), is_changelog};
}

Result<std::vector<Holder>> ReadHolders(const Store& store) {
  const std::vector<int64_t> ids = LIMNO_TRY(store.SnapshotIds());
  if (store.snapshot() != nullptr && !std::ranges::contains(ids, store.snapshot()->id)) {
    return Fail(ErrorKind::kNotFound, "the listing of {}/snapshot lacks the latest snapshot", store.branch_root());
  }
  std::vector<Holder> holders;
  for (const int64_t id : ids) {
    Result<Holder> holder = ReadHolder(store, "snapshot", id);
    if (!IsNotFound(holder) || id == ids.back()) holders.push_back(LIMNO_TRY(std::move(holder)));
  }
  // These come later, as a snapshot becomes one of them before it goes.
  for (Tag& tag : LIMNO_TRY(ListTags(store.address()))) {
    holders.push_back({NamedPath(store.address(), "tag", tag.name), store.At(std::move(tag.snapshot))});
  }
  for (const int64_t id : LIMNO_TRY(ChangelogIds(store))) {
    Result<Holder> holder = ReadHolder(store, "changelog", id);
    if (!IsNotFound(holder)) holders.push_back(LIMNO_TRY(std::move(holder)));
  }
  return holders;
}

/// Adds the files of one holder.
class Reach::Walk {
 public:
  Walk(Reach& reach, const Holder& holder, const Visit& visit) : reach_(reach), holder_(holder), visit_(visit) {}

  Status Run(IfMissing if_missing) {
    LIMNO_TRY(store_.context().CheckCancelled());
    const bool follows = std::exchange(reach_.successor_, "") == holder_.path;
    if (holder_.is_changelog) return AddChanges();
    if (!reach_.added_.contains(snapshot_.delta_list)) {
      // An overwrite may bring back the manifests of an earlier snapshot.
      LIMNO_TRY(AddRows(follows && snapshot_.kind != "OVERWRITE", if_missing));
      LIMNO_TRY(AddIndexes(if_missing));
      LIMNO_TRY(AddChangelog());
      if (snapshot_.statistics) LIMNO_TRY(AddMetadata("statistics", *snapshot_.statistics));
      reach_.added_.insert(snapshot_.delta_list);
    }
    if (holder_.path == NumberedPath(store_.address(), "snapshot", snapshot_.id)) {
      reach_.successor_ = NumberedPath(store_.address(), "snapshot", snapshot_.id + 1);
    }
    return {};
  }

 private:
  bool IsToVisit(const std::string& name) { return reach_.names_.insert(name).second && visit_; }

  Status AddMetadata(std::string_view folder, const std::string& name) {
    return IsToVisit(name) ? visit_(std::format("{}/{}/{}", store_.root(), folder, name)) : Status{};
  }

  Result<std::string> DirectoryOf(const std::string& partition) {
    std::string& directory = directories_[partition];
    if (directory.empty()) directory = LIMNO_TRY(NewPartition(store_, partition)).directory;
    return directory;
  }

  Status AddFile(const ManifestEntry& entry) {
    const auto add = [&](const std::string& name) -> Status {
      if (!IsToVisit(name)) return {};
      const std::string path = LIMNO_TRY(PathOf(LIMNO_TRY(DirectoryOf(entry.partition)), entry));
      return visit_(PathBeside(path, name));
    };
    for (const std::string& name : entry.file.extra_files) LIMNO_TRY(add(name));
    return add(NameOf(entry.file.name, entry.file.external_path));
  }

  // Java may keep an index of a manifest beside it.
  Status AddSidecar(const std::string& name) {
    const std::string path = std::format("{}/manifest/{}", store_.root(), name);
    return IsToVisit(name) && LIMNO_TRY(store_.context().file_system().Exists(path)) ? visit_(path) : Status{};
  }

  Result<std::vector<ManifestFile>> AddList(const std::string& list, IfMissing if_missing) {
    Result<std::vector<ManifestFile>> read = ReadRecords<ManifestFile>(store_, list);
    if (read.ok()) LIMNO_TRY(AddMetadata("manifest", list));
    std::vector<ManifestFile> manifests = LIMNO_TRY(Tolerating(if_missing, std::move(read)));
    for (const ManifestFile& manifest : manifests) {
      LIMNO_TRY(AddMetadata("manifest", manifest.name));
      LIMNO_TRY(AddSidecar(manifest.name + ".avro.sidecar"));
    }
    return manifests;
  }

  Result<std::vector<Files>> Read(std::span<const ManifestFile> manifests, IfMissing if_missing) const {
    std::vector<Files> entries(manifests.size());
    LIMNO_TRY(ParallelFor(store_.context(), manifests.size(), [&](size_t i) -> Status {
      const auto known = reach_.recent_.find(manifests[i].name);
      if (known != reach_.recent_.end()) {
        entries[i] = known->second;
        return {};
      }
      for (Files& read : LIMNO_TRY(Tolerating(if_missing, ReadManifests(store_, manifests.subspan(i, 1))))) {
        entries[i] = std::move(read);
      }
      return {};
    }));
    return entries;
  }

  Status AddRows(bool only_delta, IfMissing if_missing) {
    std::vector<ManifestFile> manifests = LIMNO_TRY(AddList(snapshot_.base_list, if_missing));
    if (only_delta) manifests.clear();
    manifests.append_range(LIMNO_TRY(AddList(snapshot_.delta_list, if_missing)));
    std::vector<Files> entries = LIMNO_TRY(Read(manifests, if_missing));
    Files live = entries | std::views::join | std::ranges::to<Files>();
    CancelDeleted(live);
    for (const File& entry : live) {
      if (entry->kind == kAdded) LIMNO_TRY(AddFile(*entry));
    }
    if (only_delta || if_missing == IfMissing::kSkip) return {};
    reach_.recent_.clear();
    for (size_t i = 0; i < manifests.size(); ++i) reach_.recent_[manifests[i].name] = std::move(entries[i]);
    return {};
  }

  Status AddIndexes(IfMissing if_missing) {
    if (!snapshot_.index_manifest || reach_.names_.contains(*snapshot_.index_manifest)) return {};
    const std::string& manifest = *snapshot_.index_manifest;
    for (const IndexEntry& index : LIMNO_TRY(Tolerating(if_missing, ReadRecords<IndexEntry>(store_, manifest)))) {
      if (!IsToVisit(NameOf(index.name, index.external_path))) continue;
      LIMNO_TRY(visit_(LIMNO_TRY(PathOf(store_, LIMNO_TRY(DirectoryOf(index.partition)), index))));
    }
    return AddMetadata("manifest", manifest);
  }

  // Java's expiry takes the changelog of a snapshot that lives on as a tag or on a branch, so it may be gone.
  Status AddChangelog() {
    if (!snapshot_.changelog_list) return {};
    const auto manifests = LIMNO_TRY(AddList(*snapshot_.changelog_list, IfMissing::kSkip));
    for (const Files& entries : LIMNO_TRY(Read(manifests, IfMissing::kSkip))) {
      for (const File& entry : entries) LIMNO_TRY(AddFile(*entry));
    }
    return {};
  }

  // Without a producer, the changes are the files that writers made.
  Status AddChanges() {
    LIMNO_TRY(AddChangelog());
    // Limno's readers go by the producer of that time, and Java's by today's.
    const auto produces = [](const TableSchema& schema) {
      return schema.keyed() && schema.options.changelog_producer != ChangelogProducer::kNone;
    };
    if (produces(store_.schema()) && produces(*LIMNO_TRY(store_.SchemaAt(snapshot_.schema_id)))) return {};
    LIMNO_TRY(AddList(snapshot_.base_list, IfMissing::kSkip));
    const auto manifests = LIMNO_TRY(AddList(snapshot_.delta_list, IfMissing::kSkip));
    for (const Files& entries : LIMNO_TRY(Read(manifests, IfMissing::kSkip))) {
      for (const File& entry : entries) {
        if (entry->file.source != 1) LIMNO_TRY(AddFile(*entry));
      }
    }
    return {};
  }

  Reach& reach_;
  const Holder& holder_;
  const Visit& visit_;
  const Store& store_ = holder_.store;
  const Snapshot& snapshot_ = holder_.snapshot();
  std::map<std::string, std::string> directories_;
};

Status Reach::Add(const Holder& holder, const Visit& on_new_file) {
  return Walk(*this, holder, on_new_file).Run(IfMissing::kFail);
}

Status Reach::AddRemains(const Holder& holder, const Visit& on_new_file) {
  return Walk(*this, holder, on_new_file).Run(IfMissing::kSkip);
}

Status Reach::AddBranches(const Store& store, const std::unordered_set<std::string>& except) {
  const auto add = [&](const Store& branch) -> Status {
    successor_.clear();
    for (const Holder& holder : LIMNO_TRY(ReadHolders(branch))) {
      if (!except.contains(holder.path)) LIMNO_TRY(Naming(holder.path, Add(holder)));
    }
    successor_.clear();
    return {};
  };
  const Store main = LIMNO_TRY(Store::Open(LIMNO_TRY(store.address().OnBranch(""))));
  if (main.snapshot() == nullptr && main.Hint("LATEST")) {
    return Fail(ErrorKind::kNotFound, "{} has had snapshots, but none is found", main.root());
  }
  LIMNO_TRY(add(main));
  for (const std::string& name : LIMNO_TRY(ListNamed(main.address(), "branch"))) {
    const Address address = LIMNO_TRY(main.address().OnBranch(name));
    const Result<Store> branch = Store::Open(address);
    // Java writes a new branch's schemas last.
    if (IsNotFound(branch) && LIMNO_TRY(ListNamed(address, "snapshot")).empty()) continue;
    LIMNO_TRY(add(LIMNO_TRY(branch)));
  }
  return {};
}

Status Reach::AddTable(const Store& store, const std::unordered_set<std::string>& except) {
  // A file is also missing if another process has just removed its holder.
  for (int tries = 1;; ++tries) {
    Status added = AddBranches(store, except);
    if (!IsNotFound(added)) return added;
    if (tries == 4)
      return Corrupt("what the table needs is not known, so no file was removed: {}", added.error().message);
    store.context().clock().SleepMillis(int64_t{10} << tries);
  }
}

}  // namespace limno::paimon
