#include "iceberg/read/live_files.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/tasks.h"
#include "base/try.h"
#include "iceberg/metadata/metrics.h"
#include "iceberg/metadata/partition.h"

namespace limno::iceberg {
namespace {

bool MayName(const ContentFile& deletes, const std::string& path) {
  const ColumnMetrics* paths = deletes.MetricsOf(kDeletedPathId);
  return paths == nullptr || !((paths->lower && path < *paths->lower) || (paths->upper && path > *paths->upper));
}

// The bounds of a geometry or geography are the corners of a box, and say nothing of its bytes.
bool IsShape(const TableMetadata& metadata, const Field& field) {
  const TableSchema* schema = field.type.id == TypeId::kVarBinary ? metadata.SchemaWith(field.id) : nullptr;
  return schema != nullptr && schema->foreign_types.contains(field.id);
}

int64_t SequenceOf(const Entry& entry) { return entry->sequence.value_or(0); }

Result<LiveFiles> LoadFiles(const Store& store, const Snapshot* snapshot, FileFilter& filter, bool locate) {
  LiveFiles live;
  if (snapshot == nullptr) return live;
  std::vector<ManifestFile> manifests;
  for (ManifestFile& manifest : LIMNO_TRY(ReadManifestList(store, *snapshot))) {
    if (manifest.may_have_live_files() && LIMNO_TRY(filter.MayMatch(manifest)))
      manifests.push_back(std::move(manifest));
  }
  const std::vector<int32_t> tested = TestedFields(filter.predicate());
  const std::array path_id{kDeletedPathId};
  std::vector<Entries> entries(manifests.size());
  LIMNO_TRY(ParallelFor(store.context(), manifests.size(), [&](size_t i) -> Status {
    const auto metric_ids = manifests[i].holds_deletes ? std::span<const int32_t>(path_id) : std::span(tested);
    FileFilter own = filter;
    for (Entry& entry : LIMNO_TRY(ReadManifest(store, manifests[i], metric_ids))) {
      if (entry->status == EntryStatus::kDeleted || LIMNO_TRY(own.MatchFile(entry->file)) == Match::kNone) continue;
      entries[i].push_back(std::move(entry));
    }
    return {};
  }));
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto path = std::make_shared<const std::string>(manifests[i].path);
    for (Entry& entry : entries[i]) {
      if (locate) live.manifests.emplace(entry.get(), path);
      (entry->file.content == Content::kData ? live.data : live.deletes).push_back(std::move(entry));
    }
  }
  std::ranges::stable_sort(live.data, {}, SequenceOf);
  // A partition's table of deleted keys is in memory for as long as its files are being read.
  if (std::ranges::contains(live.deletes, Content::kEqualityDeletes,
                            [](const Entry& entry) { return entry->file.content; })) {
    SortByPartition(live.data);
  }
  std::ranges::stable_sort(live.deletes, {}, SequenceOf);
  live.index = DeleteIndex(store.metadata(), live.deletes);
  return live;
}

}  // namespace

std::optional<std::string_view> OnlyTarget(const ContentFile& deletes) {
  if (deletes.referenced_data_file) return *deletes.referenced_data_file;
  const ColumnMetrics* paths = deletes.MetricsOf(kDeletedPathId);
  if (paths == nullptr || !paths->lower || paths->lower != paths->upper) return std::nullopt;
  return *paths->lower;
}

void SortByPartition(Entries& entries) {
  std::vector<std::pair<std::string, Entry>> keyed;
  keyed.reserve(entries.size());
  for (const Entry& entry : entries)
    keyed.emplace_back(PartitionKey(entry->file.spec_id, entry->file.partition), entry);
  std::ranges::stable_sort(keyed, {}, &std::pair<std::string, Entry>::first);
  entries.assign_range(keyed | std::views::values);
}

std::string IdentityOf(const ContentFile& file) {
  return file.content_offset ? std::format("{}#{}", file.path, *file.content_offset) : file.path;
}

std::string IdentityOf(const Entries& files) {
  std::set<std::string> identities;
  for (const Entry& entry : files) identities.insert(IdentityOf(entry->file) + '\0');
  return {std::from_range, identities | std::views::join};
}

DeleteIndex::DeleteIndex(const TableMetadata& metadata, const Entries& deletes) {
  for (const Entry& entry : deletes) {
    const ContentFile& file = entry->file;
    if (file.content == Content::kPositionDeletes) {
      const std::optional<std::string_view> target = OnlyTarget(file);
      (target ? by_path_[std::string(*target)] : positions_[PartitionKey(file.spec_id, file.partition)])
          .push_back(entry);
      continue;
    }
    const bool global = metadata.FindSpec(file.spec_id)->unpartitioned();
    std::shared_ptr<Entries>& list = global ? global_keys_ : keys_[PartitionKey(file.spec_id, file.partition)];
    if (!list) list = std::make_shared<Entries>();
    list->push_back(entry);
  }
}

FileDeletes DeleteIndex::For(const ManifestEntry& data) const {
  FileDeletes found;
  const int64_t sequence = data.sequence.value_or(0);
  const auto add_positions = [&](const auto& index, const std::string& key) {
    const auto listed = index.find(key);
    if (listed == index.end()) return;
    for (const Entry& entry : listed->second) {
      if (SequenceOf(entry) >= sequence && MayName(entry->file, data.file.path)) found.positions.push_back(entry);
    }
  };
  const auto add_keys = [&](const std::shared_ptr<Entries>& list) {
    if (list && SequenceOf(list->back()) > sequence) found.keys.push_back(list);
  };
  if (!by_path_.empty()) add_positions(by_path_, data.file.path);
  if (!positions_.empty() || !keys_.empty()) {
    const std::string partition = PartitionKey(data.file.spec_id, data.file.partition);
    add_positions(positions_, partition);
    if (const auto listed = keys_.find(partition); listed != keys_.end()) add_keys(listed->second);
  }
  add_keys(global_keys_);
  // A vector has all the positions that files had before it.
  const auto is_vector = [](const Entry& entry) { return entry->file.is_vector(); };
  if (std::ranges::any_of(found.positions, is_vector)) std::erase_if(found.positions, std::not_fn(is_vector));
  return found;
}

Result<const FileFilter::Projection*> FileFilter::ProjectionOf(int32_t spec_id) {
  if (const auto known = projections_.find(spec_id); known != projections_.end()) return &known->second;
  const PartitionSpec* spec = store_.metadata().FindSpec(spec_id);
  if (spec == nullptr) return Corrupt("a manifest of {} has the unknown partition spec {}", store_.root(), spec_id);
  return &(projections_[spec_id] = {LIMNO_TRY(PartitionFields(store_.metadata(), *spec)),
                                    ProjectInclusive(filter_, schema_, *spec, store_.context()),
                                    ProjectStrict(filter_, schema_, *spec, store_.context())});
}

Result<bool> FileFilter::MayMatch(const ManifestFile& manifest) {
  const Projection* projection = LIMNO_TRY(ProjectionOf(manifest.spec_id));
  return iceberg::MayMatch(projection->inclusive, projection->fields, manifest);
}

Result<Match> FileFilter::MatchFile(const ContentFile& file) {
  if (filter_.KeepsAll()) return Match::kAll;
  const auto& [fields, inclusive, strict] = *LIMNO_TRY(ProjectionOf(file.spec_id));
  if (!MatchRow(inclusive, fields, file.partition)) return Match::kNone;
  if (MatchRow(strict, fields, file.partition)) return Match::kAll;
  if (file.content != Content::kData) return Match::kSome;
  return MatchStats(filter_, file.rows, [&](int32_t id) {
    // A stored row id or sequence number may be null, and stand for another value.
    if (id == kRowIdId || id == kLastSequenceId) return ColumnStats{};
    const Field& field = *FindField(schema_, id);
    const ColumnStats stats = StatsOf(file, field);
    return IsShape(store_.metadata(), field) ? ColumnStats{.null_count = stats.null_count} : stats;
  });
}

Result<LiveFiles> LiveFiles::Load(const Store& store, const Snapshot* snapshot, FileFilter& filter) {
  return LoadFiles(store, snapshot, filter, false);
}

Result<LiveFiles> LiveFiles::LoadAll(const Store& store, const Snapshot* snapshot) {
  FileFilter all(store, {}, store.metadata().schema().fields);
  return LoadFiles(store, snapshot, all, true);
}

Result<std::vector<Entries>> ReadManifests(const Store& store, std::span<const ManifestFile> manifests,
                                           std::optional<std::span<const int32_t>> metric_ids) {
  std::vector<Entries> entries(manifests.size());
  LIMNO_TRY(ParallelFor(store.context(), manifests.size(), [&](size_t i) -> Status {
    entries[i] = LIMNO_TRY(ReadManifest(store, manifests[i], metric_ids));
    return {};
  }));
  return entries;
}

}  // namespace limno::iceberg
