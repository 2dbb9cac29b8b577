#include "iceberg/read/file_tables.h"

#include <algorithm>

#include "base/tasks.h"
#include "iceberg/metadata/manifest_layout.h"
#include "iceberg/metadata/partition.h"

namespace limno::iceberg {
namespace {

struct Partitioning {
  /// The fields of each spec.
  std::map<int32_t, Schema> of_spec;
  /// The fields of all specs, rising by id, each with its newest name.
  Schema all;
};

Result<Partitioning> PartitioningOf(const TableMetadata& metadata) {
  Partitioning partitioning;
  std::map<int32_t, Field> by_id;
  for (const PartitionSpec& spec : metadata.specs) {
    const Schema& fields = partitioning.of_spec[spec.id] = LIMNO_TRY(PartitionFields(metadata, spec));
    for (size_t i = 0; i < fields.size(); ++i) {
      Field& field = by_id.try_emplace(fields[i].id, fields[i]).first->second;
      field.name = fields[i].name;
      if (spec.fields[i].transform.kind != Transform::Kind::kVoid) field.type = fields[i].type;
    }
  }
  for (auto& [id, field] : by_id) {
    if (FindField(partitioning.all, field.name) != nullptr) field.name += std::format("_{}", id);
    partitioning.all.push_back(std::move(field));
  }
  return partitioning;
}

Schema ShownEntryFields(const Partitioning& partitioning) {
  Schema fields = EntryFields(kNewestVersion, partitioning.all);
  Schema& file = fields.back().type.children;
  const auto spec_id =
      file.insert(std::ranges::find(file, kPartitionId, &Field::id), Field{kSpecId, "spec_id", {.id = TypeId::kInt}});
  if (partitioning.all.empty()) file.erase(spec_id + 1);
  return fields;
}

Result<MetadataTable> ListEntries(const Store& store, std::span<const ManifestFile> manifests, bool only_files) {
  const Partitioning partitioning = LIMNO_TRY(PartitioningOf(store.metadata()));
  const Schema fields = ShownEntryFields(partitioning);
  MetadataTable table{only_files ? fields.back().type.children : fields, std::vector<Batch>(manifests.size())};
  LIMNO_TRY(ParallelFor(store.context(), manifests.size(), [&](size_t i) -> Status {
    const Entries entries = LIMNO_TRY(ReadManifest(store, manifests[i]));
    std::vector<const ManifestEntry*> rows;
    for (const Entry& entry : entries) {
      if (!only_files || entry->status != EntryStatus::kDeleted) rows.push_back(entry.get());
    }
    table.batches[i] = ToBatch(rows, table.fields, partitioning.of_spec.at(manifests[i].spec_id));
    return {};
  }));
  std::erase_if(table.batches, [](const Batch& batch) { return batch.rows == 0; });
  return table;
}

struct PartitionTotals {
  std::vector<Value> values;
  int32_t spec_id = 0;
  int64_t data_bytes = 0;
  /// By `Content`.
  std::array<int64_t, 3> rows{};
  std::array<int32_t, 3> files{};
  std::optional<int64_t> updated_micros;
  std::optional<int64_t> updated_by;

  void Add(const ManifestEntry& entry, const std::map<int64_t, int64_t>& commit_micros) {
    const ContentFile& file = entry.file;
    rows[static_cast<size_t>(file.content)] += file.rows;
    ++files[static_cast<size_t>(file.content)];
    if (file.content == Content::kData) data_bytes += file.bytes;
    const auto commit = commit_micros.find(*entry.snapshot_id);
    if (!updated_by) spec_id = file.spec_id;
    if (commit == commit_micros.end() || commit->second <= updated_micros) return;
    std::tie(updated_by, updated_micros) = *commit;
    spec_id = file.spec_id;
  }

  auto Row() const {
    return std::tuple(spec_id, rows[0], files[0], data_bytes, rows[1], files[1], rows[2], files[2], updated_micros,
                      updated_by);
  }
};

Result<std::map<std::string, PartitionTotals>> AddUp(const Store& store, std::span<const ManifestFile> manifests,
                                                     const Partitioning& partitioning) {
  std::map<int64_t, int64_t> commit_micros;
  for (const Snapshot& snapshot : store.metadata().snapshots) commit_micros[snapshot.id] = snapshot.time_millis * 1000;
  std::map<std::string, PartitionTotals> partitions;
  for (const ManifestFile& manifest : manifests) {
    const Entries entries = LIMNO_TRY(ReadManifest(store, manifest, std::span<const int32_t>()));
    const Schema& own = partitioning.of_spec.at(manifest.spec_id);
    std::vector<Value> values(partitioning.all.size());
    for (const Entry& entry : entries) {
      if (entry->status == EntryStatus::kDeleted) continue;
      for (size_t i = 0; i < own.size(); ++i)
        values[PositionOf(partitioning.all, own[i].id)] = entry->file.partition[i];
      const auto [found, is_new] = partitions.try_emplace(PartitionKey(0, values));
      if (is_new) found->second.values = values;
      found->second.Add(*entry, commit_micros);
    }
  }
  return partitions;
}

}  // namespace

Result<MetadataTable> FilesTable(const Store& store, std::span<const ManifestFile> manifests) {
  return ListEntries(store, manifests, /*only_files=*/true);
}

Result<MetadataTable> EntriesTable(const Store& store, std::span<const ManifestFile> manifests) {
  return ListEntries(store, manifests, /*only_files=*/false);
}

Result<MetadataTable> PartitionsTable(const Store& store, std::span<const ManifestFile> manifests) {
  const Partitioning partitioning = LIMNO_TRY(PartitioningOf(store.metadata()));
  const auto partitions = LIMNO_TRY(AddUp(store, manifests, partitioning));
  std::vector<decltype(PartitionTotals().Row())> rows;
  std::vector<std::vector<const Value*>> values(partitioning.all.size());
  for (const PartitionTotals& totals : partitions | std::views::values) {
    rows.push_back(totals.Row());
    for (size_t i = 0; i < values.size(); ++i) values[i].push_back(&totals.values[i]);
  }
  MetadataTable table = TableOf(NumberedFields(R"(
      spec_id INT NOT NULL, record_count BIGINT NOT NULL, file_count INT NOT NULL,
      total_data_file_size_in_bytes BIGINT NOT NULL, position_delete_record_count BIGINT NOT NULL,
      position_delete_file_count INT NOT NULL, equality_delete_record_count BIGINT NOT NULL,
      equality_delete_file_count INT NOT NULL, last_updated_at TIMESTAMPTZ, last_updated_snapshot_id BIGINT)"),
                                rows);
  if (partitioning.all.empty()) {
    table.fields.erase(table.fields.begin());
    for (Batch& batch : table.batches) batch.columns.erase(batch.columns.begin());
    return table;
  }
  const DataType type{.id = TypeId::kRow, .nullable = false, .children = partitioning.all};
  table.fields.insert(table.fields.begin(), Field{kPartitionId, "partition", type});
  for (Batch& batch : table.batches) {
    const Column tuples = arrow::ArrayData::Make(ToArrow(type), batch.rows, {nullptr}, 0);
    for (size_t i = 0; i < values.size(); ++i) tuples->child_data.push_back(ToColumn(values[i], type.children[i].type));
    batch.columns.insert(batch.columns.begin(), tuples);
  }
  return table;
}

}  // namespace limno::iceberg
