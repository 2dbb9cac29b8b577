#include "paimon/metadata/store.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "base/try.h"
#include "io/files.h"

namespace limno::paimon {
namespace {

Result<Snapshot> ReadSnapshot(const Store& store, const std::string& path) {
  return Naming(path, ParseSnapshotFile(LIMNO_TRY(ReadFile(store.context().file_system(), path))));
}

}  // namespace

Result<std::vector<int64_t>> Store::ListNumbered(std::string_view kind) const {
  std::vector<int64_t> numbers;
  const std::string prefix = std::format("{}-", kind);
  for (const auto& entry : LIMNO_TRY(context().file_system().List(std::format("{}/{}", branch_root(), kind)))) {
    if (!entry.name.starts_with(prefix)) continue;
    if (const Result<int64_t> number = ParseInteger(entry.name.substr(prefix.size())); number.ok()) {
      numbers.push_back(*number);
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

Result<Address> Address::OnBranch(std::string_view name) const {
  if (name.contains('/')) return Invalid("\"{}\" is not a branch name", name);
  Address other = *this;
  other.branch = name == "main" ? "" : name;
  return other;
}

Store Store::At(Snapshot snapshot) const {
  Store other = *this;
  other.snapshot_ = std::make_shared<Snapshot>(std::move(snapshot));
  return other;
}

Result<Store> Store::WithSchema(int64_t id) const {
  Store other = *this;
  other.schema_ = LIMNO_TRY(SchemaAt(id));
  return other;
}

Result<Store> Store::Open(Address address) {
  LIMNO_TRY(address.context.CheckCancelled());
  Store store;
  store.shared_ = std::make_shared<Shared>(std::move(address), NewUuid());
  // The snapshot comes first, so that none of its files is newer than the schema.
  if (auto snapshot = LIMNO_TRY(store.LatestSnapshot())) store.snapshot_ = std::make_shared<Snapshot>(*snapshot);
  const std::vector<int64_t> schemas = LIMNO_TRY(store.ListNumbered("schema"));
  if (schemas.empty() && !store.address().branch.empty()) {
    return Fail(ErrorKind::kNotFound, "{} has no branch \"{}\"", store.root(), store.address().branch);
  }
  if (schemas.empty()) return Fail(ErrorKind::kNotFound, "there is no table at {}", store.root());
  store.schema_ = LIMNO_TRY(store.SchemaAt(schemas.back()));
  return store;
}

Result<std::optional<Snapshot>> Store::LatestSnapshot() const {
  if (const std::optional<int64_t> hint = Hint("LATEST")) {
    const bool stale =
        LIMNO_TRY(context().file_system().Exists(std::format("{}/snapshot/snapshot-{}", branch_root(), *hint + 1)));
    if (!stale) {
      Result<Snapshot> snapshot = SnapshotAt(*hint);
      if (!IsNotFound(snapshot)) return LIMNO_TRY(std::move(snapshot));
    }
  }
  // A snapshot that was the latest a moment ago may have been expired or rolled back.
  for (int tries = 1;; ++tries) {
    const std::vector<int64_t> ids = LIMNO_TRY(SnapshotIds());
    if (ids.empty()) return std::nullopt;
    Result<Snapshot> snapshot = SnapshotAt(ids.back());
    if (!IsNotFound(snapshot) || tries == 3) return LIMNO_TRY(std::move(snapshot));
  }
}

Result<Snapshot> Store::SnapshotAsOf(int64_t millis) const {
  const std::vector<int64_t> ids = LIMNO_TRY(SnapshotIds());
  std::optional<Snapshot> found;
  for (size_t low = 0, high = ids.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    Snapshot snapshot = LIMNO_TRY(SnapshotAt(ids[middle]));
    if (snapshot.time_millis > millis) {
      high = middle;
    } else {
      low = middle + 1;
      found = std::move(snapshot);
    }
  }
  if (found) return *found;
  return Fail(ErrorKind::kNotFound, "{} has no snapshot at or before {:%F %T} UTC", root(),
              std::chrono::sys_time(std::chrono::milliseconds(millis)));
}

Result<Snapshot> Store::Find(const ScanOptions& options) const {
  if (options.as_of_millis) return SnapshotAsOf(*options.as_of_millis);
  if (options.tag) {
    if (options.tag->contains('/')) return Invalid("\"{}\" is not a tag name", *options.tag);
    Result<Snapshot> tagged = ReadSnapshot(*this, std::format("{}/tag/tag-{}", branch_root(), *options.tag));
    return IsNotFound(tagged) ? Fail(ErrorKind::kNotFound, "{} has no tag \"{}\"", root(), *options.tag) : tagged;
  }
  Result<Snapshot> numbered = SnapshotAt(*options.snapshot);
  if (!IsNotFound(numbered)) return numbered;
  const std::vector<int64_t> ids = LIMNO_TRY(SnapshotIds());
  return Fail(ErrorKind::kNotFound, "{} has no snapshot {}; it has {}", root(), *options.snapshot,
              ids.empty() ? "none" : std::format("{} to {}", ids.front(), ids.back()));
}

Result<Store> Store::Travel(const ScanOptions& options) const {
  const int ways = options.snapshot.has_value() + options.tag.has_value() + options.as_of_millis.has_value();
  if (ways > 1) return Invalid("a scan takes only one of a snapshot, a tag and a time");
  Store past = *this;
  if (ways == 0) return past;
  past.snapshot_ = std::make_shared<Snapshot>(LIMNO_TRY(Find(options)));
  past.schema_ = LIMNO_TRY(SchemaAt(past.snapshot_->schema_id));
  return past;
}

Result<std::shared_ptr<const TableSchema>> Store::SchemaAt(int64_t id) const {
  const std::lock_guard lock(shared_->mutex);
  std::shared_ptr<const TableSchema>& schema = shared_->schemas[id];
  if (schema) return schema;
  const std::string path = std::format("{}/schema/schema-{}", branch_root(), id);
  const std::string json = LIMNO_TRY(ReadFile(context().file_system(), path));
  return schema = std::make_shared<const TableSchema>(LIMNO_TRY(Naming(path, ParseSchemaFile(json))));
}

Result<Snapshot> Store::SnapshotAt(int64_t id) const {
  const std::string path = std::format("{}/snapshot/snapshot-{}", branch_root(), id);
  Snapshot snapshot = LIMNO_TRY(ReadSnapshot(*this, path));
  if (snapshot.id != id) return Corrupt("{} has the id {}", path, snapshot.id);
  return snapshot;
}

Result<std::vector<int64_t>> Store::SnapshotIds() const { return ListNumbered("snapshot"); }

std::optional<int64_t> Store::Hint(std::string_view name) const {
  const Result<std::string> text =
      ReadFile(context().file_system(), std::format("{}/snapshot/{}", branch_root(), name));
  const Result<int64_t> id = ParseInteger(text.ok() ? *text : "");
  return id.ok() && *id < INT64_MAX ? std::optional(*id) : std::nullopt;
}

std::string Store::NewName(std::string_view prefix) const {
  return std::format("{}{}-{}", prefix, shared_->uuid, shared_->names++);
}

}  // namespace limno::paimon
