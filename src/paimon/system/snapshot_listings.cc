#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "model/value_text.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/snapshot_files.h"
#include "paimon/system/listings.h"

namespace limno::paimon {
namespace {

struct Totals {
  void Add(const Files& entries) {
    for (const File& entry : entries) {
      rows += entry->file.rows;
      bytes += entry->file.bytes;
      ++files;
      updated = std::max(updated, entry->file.creation_millis);
      buckets = entry->total_buckets;
    }
  }

  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t files = 0;
  MaybeLong updated;
  int32_t buckets = 0;
};

Result<std::string> PartitionOf(const Store& store, std::string_view row) {
  return BracedRow(store.schema().partition, LIMNO_TRY(DecodeRow(row, store.schema().partition)));
}

// `day=2024-01-01/region=north`
std::string PartitionSpec(const TableSchema& schema, std::span<const Value> values) {
  std::vector<std::string> parts;
  for (const auto& [field, value] : std::views::zip(schema.partition, values)) {
    parts.push_back(field.name + "=" +
                    (IsNull(value) ? schema.options.default_partition_name : JavaText(value, field.type)));
  }
  return Join(parts, "/");
}

// Old writers did not count.
MaybeLong DeletedRows(const Partition& partition) {
  int64_t rows = 0;
  for (const IndexEntry& index : partition.indexes) {
    if (!index.deletion_ranges) continue;
    for (const DeletionRange& range : *index.deletion_ranges) {
      if (!range.cardinality) return std::nullopt;
      rows += *range.cardinality;
    }
  }
  return rows;
}

MaybeText IndexedNames(const TableSchema& schema, const GlobalIndex& index) {
  std::vector<int32_t> ids{index.field_id};
  if (index.extra_field_ids) ids.append_range(*index.extra_field_ids);
  std::vector<std::string> names;
  for (const int32_t id : ids) {
    const Field* field = FindField(schema.fields, id);
    if (field == nullptr) return std::nullopt;
    names.push_back(field->name);
  }
  return Join(names, ",");
}

}  // namespace

std::string BracedRow(Fields fields, std::span<const Value> values) {
  std::vector<std::string> parts;
  for (const auto& [field, value] : std::views::zip(fields, values)) {
    parts.push_back(IsNull(value) ? "null" : JavaText(value, field.type));
  }
  return "{" + Join(parts) + "}";
}

Result<MetadataTable> ManifestsTable(const Store& store) {
  std::vector<ManifestFile> manifests = LIMNO_TRY(ReadManifestLists(store));
  if (store.snapshot() != nullptr && store.snapshot()->changelog_list) {
    manifests.append_range(LIMNO_TRY(ReadRecords<ManifestFile>(store, *store.snapshot()->changelog_list)));
  }
  std::vector<
      std::tuple<std::string, int64_t, int64_t, int64_t, int64_t, std::string, std::string, MaybeLong, MaybeLong>>
      rows;
  for (const ManifestFile& m : manifests) {
    std::string min = LIMNO_TRY(PartitionOf(store, m.partition_stats.min));
    std::string max = LIMNO_TRY(PartitionOf(store, m.partition_stats.max));
    rows.emplace_back(m.name, m.bytes, m.added, m.deleted, m.schema_id, std::move(min), std::move(max), m.min_row_id,
                      m.max_row_id);
  }
  return TableOf(NumberedFields(R"(
      file_name STRING NOT NULL, file_size BIGINT NOT NULL, num_added_files BIGINT NOT NULL,
      num_deleted_files BIGINT NOT NULL, schema_id BIGINT NOT NULL, min_partition_stats STRING,
      max_partition_stats STRING, min_row_id BIGINT, max_row_id BIGINT)"),
                 rows);
}

Result<MetadataTable> TableIndexesTable(const Store& store) {
  using Ranges = std::optional<std::vector<std::tuple<std::string, int32_t, int32_t, MaybeLong>>>;
  std::vector<IndexEntry> indexes;
  if (store.snapshot() != nullptr && store.snapshot()->index_manifest) {
    indexes = LIMNO_TRY(ReadRecords<IndexEntry>(store, *store.snapshot()->index_manifest));
  }
  std::vector<std::tuple<std::string, int32_t, std::string, std::string, int64_t, int64_t, Ranges, MaybeLong, MaybeLong,
                         MaybeInt, MaybeText>>
      rows;
  for (const IndexEntry& index : indexes) {
    Ranges ranges;
    if (index.deletion_ranges) {
      ranges.emplace();
      for (const auto& r : *index.deletion_ranges) ranges->emplace_back(r.data_file, r.offset, r.length, r.cardinality);
    }
    const std::optional<GlobalIndex>& global = index.global_index;
    rows.emplace_back(LIMNO_TRY(PartitionOf(store, index.partition)), index.bucket, index.type, index.name, index.bytes,
                      index.rows, std::move(ranges), global ? global->first_row : MaybeLong(),
                      global ? global->last_row : MaybeLong(), global ? global->field_id : MaybeInt(),
                      global ? IndexedNames(store.schema(), *global) : MaybeText());
  }
  return TableOf(NumberedFields(R"(
      partition STRING, bucket INT NOT NULL, index_type STRING NOT NULL, file_name STRING NOT NULL,
      file_size BIGINT NOT NULL, row_count BIGINT NOT NULL,
      dv_ranges ARRAY<ROW<f0 STRING NOT NULL, f1 INT NOT NULL, f2 INT NOT NULL, _CARDINALITY BIGINT>>,
      row_range_start BIGINT, row_range_end BIGINT, index_field_id INT, index_field_name STRING)"),
                 rows);
}

Result<MetadataTable> PartitionsTable(const Store& store) {
  std::vector<std::tuple<std::string, int64_t, int64_t, int64_t, MaybeLong, MaybeLong, MaybeText, MaybeText, MaybeText,
                         int32_t, bool, MaybeLong>>
      rows;
  SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    Totals totals;
    for (const Files& entries : partition->buckets | std::views::values) totals.Add(entries);
    // The columns that stay empty are for what a catalog server records.
    rows.emplace_back(PartitionSpec(store.schema(), partition->values), totals.rows, totals.bytes, totals.files,
                      totals.updated, std::nullopt, std::nullopt, std::nullopt, std::nullopt, totals.buckets, false,
                      DeletedRows(*partition));
  }
  return TableOf(NumberedFields(R"(
      partition STRING, record_count BIGINT NOT NULL, file_size_in_bytes BIGINT NOT NULL, file_count BIGINT NOT NULL,
      last_update_time TIMESTAMP(3), created_at TIMESTAMP(3), created_by STRING, updated_by STRING, options STRING,
      total_buckets INT NOT NULL, done BOOLEAN NOT NULL, deleted_record_count BIGINT)"),
                 rows);
}

Result<MetadataTable> BucketsTable(const Store& store) {
  std::vector<std::tuple<std::string, int32_t, int64_t, int64_t, int64_t, MaybeLong>> rows;
  SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    for (const auto& [bucket, entries] : partition->buckets) {
      Totals totals;
      totals.Add(entries);
      rows.emplace_back(BracedRow(store.schema().partition, partition->values), bucket, totals.rows, totals.bytes,
                        totals.files, totals.updated);
    }
  }
  return TableOf(NumberedFields(R"(
      partition STRING, bucket INT NOT NULL, record_count BIGINT NOT NULL, file_size_in_bytes BIGINT NOT NULL,
      file_count BIGINT NOT NULL, last_update_time TIMESTAMP(3))"),
                 rows);
}

}  // namespace limno::paimon
