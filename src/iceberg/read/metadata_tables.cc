#include "iceberg/read/metadata_tables.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "iceberg/metadata/metrics.h"
#include "iceberg/metadata/partition.h"
#include "iceberg/read/file_tables.h"

namespace limno::iceberg {
namespace {

using MaybeInt = std::optional<int32_t>;
using MaybeLong = std::optional<int64_t>;
using MaybeText = std::optional<std::string>;

MaybeText UnlessEmpty(std::string_view text) { return text.empty() ? std::nullopt : MaybeText(text); }

std::map<int64_t, const Snapshot*> SnapshotsById(const TableMetadata& metadata) {
  std::map<int64_t, const Snapshot*> snapshots;
  for (const Snapshot& snapshot : metadata.snapshots) snapshots[snapshot.id] = &snapshot;
  return snapshots;
}

MetadataTable SnapshotsTable(const TableMetadata& metadata) {
  std::vector<std::tuple<int64_t, int64_t, MaybeLong, MaybeText, MaybeText, Properties>> rows;
  for (const Snapshot& snapshot : metadata.snapshots) {
    Properties summary = snapshot.summary;
    summary.erase("operation");
    rows.emplace_back(snapshot.time_millis * 1000, snapshot.id, snapshot.parent_id, UnlessEmpty(snapshot.operation()),
                      UnlessEmpty(snapshot.manifest_list), std::move(summary));
  }
  return TableOf(NumberedFields(R"(
      committed_at TIMESTAMPTZ NOT NULL, snapshot_id BIGINT NOT NULL, parent_id BIGINT, operation STRING,
      manifest_list STRING, summary MAP<STRING NOT NULL, STRING NOT NULL>)"),
                 rows);
}

MetadataTable HistoryTable(const TableMetadata& metadata) {
  auto snapshots = SnapshotsById(metadata);
  const std::set<const Snapshot*> ancestors(std::from_range, metadata.Ancestry(metadata.Head()));
  std::vector<std::tuple<int64_t, int64_t, MaybeLong, bool>> rows;
  for (const auto& [time_millis, id] : metadata.snapshot_log) {
    const Snapshot* snapshot = snapshots[id];
    rows.emplace_back(time_millis * 1000, id, snapshot == nullptr ? std::nullopt : snapshot->parent_id,
                      ancestors.contains(snapshot));
  }
  return TableOf(NumberedFields(R"(
      made_current_at TIMESTAMPTZ NOT NULL, snapshot_id BIGINT NOT NULL, parent_id BIGINT,
      is_current_ancestor BOOLEAN NOT NULL)"),
                 rows);
}

MetadataTable RefsTable(const TableMetadata& metadata) {
  std::vector<std::tuple<std::string, std::string, int64_t, MaybeLong, MaybeInt, MaybeLong>> rows;
  rows.reserve(metadata.refs.size());
  for (const auto& [name, ref] : metadata.refs) {
    rows.emplace_back(name, ref.is_branch ? "BRANCH" : "TAG", ref.snapshot_id, ref.max_ref_age_millis,
                      ref.min_snapshots, ref.max_snapshot_age_millis);
  }
  return TableOf(NumberedFields(R"(
      name STRING NOT NULL, type STRING NOT NULL, snapshot_id BIGINT NOT NULL, max_reference_age_in_ms BIGINT,
      min_snapshots_to_keep INT, max_snapshot_age_in_ms BIGINT)"),
                 rows);
}

MetadataTable MetadataLogTable(const Store& store) {
  const TableMetadata& metadata = store.metadata();
  auto snapshots = SnapshotsById(metadata);
  std::vector<MetadataLogEntry> log = metadata.metadata_log;
  log.push_back({metadata.updated_millis, store.metadata_file()});
  std::vector<std::tuple<int64_t, std::string, MaybeLong, MaybeInt, MaybeLong>> rows;
  auto later = metadata.snapshot_log.begin();
  const Snapshot* latest = nullptr;
  for (const auto& [time_millis, path] : log) {
    for (; later != metadata.snapshot_log.end() && later->time_millis <= time_millis; ++later) {
      latest = snapshots[later->snapshot_id];
    }
    if (latest == nullptr) {
      rows.emplace_back(time_millis * 1000, path, std::nullopt, std::nullopt, std::nullopt);
    } else {
      rows.emplace_back(time_millis * 1000, path, latest->id, latest->schema_id, latest->sequence);
    }
  }
  return TableOf(NumberedFields(R"(
      timestamp TIMESTAMPTZ NOT NULL, file STRING NOT NULL, latest_snapshot_id BIGINT, latest_schema_id INT,
      latest_sequence_number BIGINT)"),
                 rows);
}

using Summaries = std::optional<std::vector<std::tuple<bool, std::optional<bool>, MaybeText, MaybeText>>>;

Result<Summaries> ReadableSummaries(const TableMetadata& metadata, const ManifestFile& manifest) {
  const PartitionSpec* spec = metadata.FindSpec(manifest.spec_id);
  if (spec == nullptr || !manifest.partitions || manifest.partitions->size() != spec->fields.size()) return Summaries();
  const Schema fields = LIMNO_TRY(PartitionFields(metadata, *spec));
  Summaries summaries(std::in_place);
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto text = [&](const std::string& bound) {
      return HumanText(spec->fields[i].transform, fields[i].type, DecodeBound(bound, fields[i].type));
    };
    const PartitionSummary& summary = (*manifest.partitions)[i];
    summaries->emplace_back(summary.has_null, summary.has_nan, summary.lower.transform(text),
                            summary.upper.transform(text));
  }
  return summaries;
}

// With the two columns that only `all_manifests` has.
Result<MetadataTable> ManifestsTable(const Store& store, std::span<const Snapshot> snapshots) {
  std::vector<std::tuple<int32_t, std::string, int64_t, int32_t, int64_t, MaybeInt, MaybeInt, MaybeInt, MaybeInt,
                         MaybeInt, MaybeInt, Summaries, int64_t, MaybeText>>
      rows;
  for (const Snapshot& snapshot : snapshots) {
    for (const ManifestFile& m : LIMNO_TRY(ReadManifestList(store, snapshot))) {
      const auto data = [&](MaybeInt count) { return m.holds_deletes ? 0 : count; };
      const auto deletes = [&](MaybeInt count) { return m.holds_deletes ? count : 0; };
      Summaries summaries = LIMNO_TRY(ReadableSummaries(store.metadata(), m));
      rows.emplace_back(m.holds_deletes, m.path, m.bytes, m.spec_id, m.snapshot_id, data(m.added_files),
                        data(m.existing_files), data(m.deleted_files), deletes(m.added_files),
                        deletes(m.existing_files), deletes(m.deleted_files), std::move(summaries), snapshot.id,
                        m.key_metadata);
    }
  }
  return TableOf(NumberedFields(R"(
      content INT NOT NULL, path STRING NOT NULL, length BIGINT NOT NULL, partition_spec_id INT NOT NULL,
      added_snapshot_id BIGINT NOT NULL, added_data_files_count INT, existing_data_files_count INT,
      deleted_data_files_count INT, added_delete_files_count INT, existing_delete_files_count INT,
      deleted_delete_files_count INT,
      partition_summaries ARRAY<ROW<contains_null BOOLEAN NOT NULL, contains_nan BOOLEAN, lower_bound STRING,
                                    upper_bound STRING> NOT NULL>,
      reference_snapshot_id BIGINT NOT NULL, key_metadata BYTES)"),
                 rows);
}

// Each once.
Result<std::vector<ManifestFile>> ManifestsOf(const Store& store, std::span<const Snapshot> snapshots) {
  std::vector<ManifestFile> manifests;
  std::set<std::string> seen;
  for (const Snapshot& snapshot : snapshots) {
    for (ManifestFile& manifest : LIMNO_TRY(ReadManifestList(store, snapshot))) {
      if (seen.insert(manifest.path).second) manifests.push_back(std::move(manifest));
    }
  }
  return manifests;
}

}  // namespace

Result<MetadataTable> ReadMetadataTable(const Store& store, const Snapshot* snapshot, std::string_view name) {
  static const std::vector<std::string> kNames = SplitList(
      "snapshots, history, refs, metadata_log_entries, manifests, all_manifests, files, data_files, delete_files, "
      "all_files, entries, partitions");
  const std::string table = Lower(name);
  if (!std::ranges::contains(kNames, table)) {
    return Invalid("there is no metadata table \"{}\"; an Iceberg table has {}", name, Join(kNames));
  }
  const TableMetadata& metadata = store.metadata();
  if (table == "snapshots") return SnapshotsTable(metadata);
  if (table == "history") return HistoryTable(metadata);
  if (table == "refs") return RefsTable(metadata);
  if (table == "metadata_log_entries") return MetadataLogTable(store);
  std::span<const Snapshot> snapshots(snapshot, snapshot == nullptr ? 0 : 1);
  if (table.starts_with("all_")) snapshots = metadata.snapshots;
  if (table == "all_manifests") return ManifestsTable(store, snapshots);
  if (table == "manifests") {
    MetadataTable manifests = LIMNO_TRY(ManifestsTable(store, snapshots));
    manifests.fields.resize(manifests.fields.size() - 2);
    for (Batch& batch : manifests.batches) batch.columns.resize(manifests.fields.size());
    return manifests;
  }
  std::vector<ManifestFile> manifests = LIMNO_TRY(ManifestsOf(store, snapshots));
  if (table == "entries") return EntriesTable(store, manifests);
  if (table == "partitions") return PartitionsTable(store, manifests);
  std::erase_if(manifests, [&](const ManifestFile& manifest) {
    return table == (manifest.holds_deletes ? "data_files" : "delete_files");
  });
  return FilesTable(store, manifests);
}

}  // namespace limno::iceberg
