#include <algorithm>

#include "iceberg/metadata/change.h"
#include "iceberg/metadata/version_files.h"
#include "table/cleaner.h"
#include "table/commit_loop.h"
#include "table/definition.h"

namespace limno::iceberg {
namespace {

using Prepare = std::function<Result<Change>(const Store&, NewFiles&)>;

std::string FileNameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Readers that list the folder do without it, so the commit stands if this fails.
void WriteHint(const std::string& root, int64_t version, const Context& context) {
  const std::string path = std::format("{}/metadata/{}", root, kVersionHint);
  std::ignore = context.file_system().Remove(ChecksumPath(path));
  std::ignore = context.file_system().Replace(path, std::to_string(version));
}

// Adds `base` to the log, and returns the entries that leave it.
std::vector<MetadataLogEntry> ExtendLog(const Store& base, TableMetadata& next, int64_t most) {
  auto& log = next.metadata_log;
  log.push_back({base.metadata().updated_millis, next.location + "/metadata/" + FileNameOf(base.metadata_file())});
  const auto kept = log.end() - std::min(std::ssize(log), most);
  std::vector<MetadataLogEntry> dropped(log.begin(), kept);
  log.erase(log.begin(), kept);
  return dropped;
}

// Only by name and in the table's own folder, wherever the log says they are. Cleaning takes what is left.
void RemoveVersions(const Store& base, std::span<const MetadataLogEntry> entries) {
  for (const MetadataLogEntry& entry : entries) {
    const std::optional<VersionName> name = ParseVersionName(FileNameOf(entry.path));
    if (!name || name->number >= base.version()) continue;
    std::ignore = RemoveWithChecksum(base.root() + "/metadata/" + name->file, base.context());
  }
}

// Whether the file `name` with `next` in it follows `base` in the table's history, or would if it were created now.
// Its number may be taken under another codec's name, or may be free only because that version was removed.
Result<bool> Follows(const Store& base, const std::string& name, const TableMetadata& next) {
  if (!LIMNO_TRY(base.IsIntact())) return false;
  bool overtaken = false;
  for (const VersionName& other : LIMNO_TRY(ListVersions(base.root(), base.context()))) {
    if (!other.is_own_pointer || (other.number == base.version() + 1 && other.file != name)) return false;
    overtaken = other.number > base.version() + 1;
  }
  if (!overtaken) return true;
  const Store newest = LIMNO_TRY(base.Reopen());
  return std::ranges::any_of(newest.metadata().metadata_log, [&](const MetadataLogEntry& entry) {
    return entry.time_millis == next.updated_millis && FileNameOf(entry.path) == name;
  });
}

// Once it is committed, `store` is the new version.
Result<Attempt> PublishNext(Store& store, TableMetadata next) {
  const Settings settings = LIMNO_TRY(ParseSettings(next.properties));
  if (next.location != store.metadata().location) return Unsupported("a table in a directory cannot be moved");
  if (next.uuid.empty()) next.uuid = NewUuid();
  const std::vector<MetadataLogEntry> dropped = ExtendLog(store, next, settings.previous_versions);
  const std::string name = VersionFileName(store.version() + 1, settings.gzip_metadata);
  VersionFile file{store.root() + "/metadata", name, LIMNO_TRY(EncodeVersion(next, settings.gzip_metadata)),
                   IsUncommitted, [&] { return Follows(store, name, next); }};
  if (LIMNO_TRY(Publish(file, store.context())) == Attempt::kLostRace) return Attempt::kLostRace;
  WriteHint(store.root(), store.version() + 1, store.context());
  if (settings.remove_previous_versions) RemoveVersions(store, dropped);
  store = store.Next(std::move(next), file.directory + "/" + name, std::move(file.contents));
  return Attempt::kCommitted;
}

Result<Attempt> TryChange(Store& store, const Prepare& prepare, NewFiles* lasting) {
  const std::string uuid = store.metadata().uuid;
  store = LIMNO_TRY(store.Reopen());
  if (!uuid.empty() && uuid != store.metadata().uuid) {
    return Fail(ErrorKind::kConflict, "the table at {} was replaced by another; nothing was committed", store.root());
  }
  LIMNO_TRY(store.CheckOwned());
  NewFiles files(store.context());
  const Result<Change> change = prepare(store, files);
  // A file of this version may have expired under a newer one.
  if (IsNotFound(change) && LIMNO_TRY(store.Reopen()).version() != store.version()) return Attempt::kLostRace;
  if (!change.ok()) return change.error();
  if (change->updates.empty()) return Attempt::kCommitted;

  const int64_t now_millis = store.context().clock().NowMillis();
  Result<Attempt> outcome = PublishNext(store, LIMNO_TRY(ApplyChange(store.metadata(), *change, now_millis)));
  if (outcome.ok() ? *outcome == Attempt::kCommitted : outcome.error().kind == ErrorKind::kCommitUnknown) {
    files.Keep();
    if (lasting != nullptr) lasting->Keep();
  }
  return outcome;
}

}  // namespace

Result<Store> CommitChange(const Store& opened, const Prepare& prepare, NewFiles* lasting) {
  const Settings& settings = opened.settings();
  Store store = opened;
  LIMNO_TRY(RetryRaces(
      {settings.commit_retries, settings.min_retry_millis, settings.max_retry_millis},
      [&] { return TryChange(store, prepare, lasting); }, opened.context()));
  return store;
}

Status CommitFirstVersion(const std::string& root, const TableMetadata& metadata, const Context& context) {
  const bool gzip = LIMNO_TRY(ParseSettings(metadata.properties)).gzip_metadata;
  const auto no_twin = [&]() -> Result<bool> {
    return !LIMNO_TRY(context.file_system().Exists(root + "/metadata/" + VersionFileName(1, !gzip)));
  };
  const VersionFile file{root + "/metadata", VersionFileName(1, gzip), LIMNO_TRY(EncodeVersion(metadata, gzip)),
                         IsUncommitted, no_twin};
  if (LIMNO_TRY(Publish(file, context)) == Attempt::kLostRace) return TableExists(root);
  WriteHint(root, 1, context);
  return {};
}

}  // namespace limno::iceberg
